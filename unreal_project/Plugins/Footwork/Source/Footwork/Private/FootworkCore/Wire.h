// Frames, and the few of ML-Agents' protobuf messages that an editor needs.
#pragma once

#include "FootworkCore/Host.h"

#include <cstdint>

namespace Footwork
{
constexpr size_t LargestFrameBytes = 64 << 20;
constexpr int StatusOk = 200;
constexpr const char* PluginVersion = "0.1.0";
constexpr const char* CommunicationVersion = "1.5.0";

bool SendFrame(IByteStream& Stream, std::string_view Message);
/** `Problem` tells a closed link from a cut-off or oversized message. */
bool ReceiveFrame(IByteStream& Stream, std::string& Message, std::string& Problem);

struct EditorRequest
{
	std::string Behavior;
	size_t ActionSize = 0; // above 0 to announce the behaviour
	int FirstAgentId = 0;
	std::vector<std::vector<float>> Observations; // one for each agent
	std::vector<std::string> SideMessages;        // on Footwork's channel
};

struct TrainerReply
{
	int Status = 0;
	std::string StatusText, Version;
	bool bQuit = false;
	std::vector<std::vector<double>> Actions; // one for each agent of the behaviour
	std::vector<std::string> SideMessages;    // from Footwork's channel alone
};

std::string EncodeHandshake();
std::string EncodeBareStatus(int Status);
std::string EncodeRequest(const EditorRequest& Request);
bool DecodeReply(std::string_view Message, std::string_view Behavior, TrainerReply& Out);

/** Little-endian values from the front of some bytes. Reading past the end gives zeros. */
struct ByteCursor
{
	std::string_view Rest;
	bool bOverran = false;

	std::string_view Take(uint64_t Size);
	uint32_t Integer();
	uint64_t Varint();
	std::vector<double> Floats(size_t Count);
};

std::string LittleEndian(uint32_t Value);
} // namespace Footwork
