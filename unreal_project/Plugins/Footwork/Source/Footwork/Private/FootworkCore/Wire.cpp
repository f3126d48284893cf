#include "FootworkCore/Wire.h"

#include <cstring>

namespace Footwork
{
namespace
{
// 6f0a7c52-3b1e-4d8a-9c47-f007b0a4e1d5, in .NET's byte order.
constexpr std::string_view SideChannelId{"\x52\x7c\x0a\x6f\x1e\x3b\x8a\x4d\x9c\x47\xf0\x07\xb0\xa4\xe1\xd5", 16};
enum EWireType : uint64_t { WireVarint = 0, WireFixed64 = 1, WireBytes = 2, WireFixed32 = 5 };

std::string AsVarint(uint64_t Value)
{
	std::string Bytes;
	for (; Value >= 0x80; Value >>= 7) Bytes += static_cast<char>(Value | 0x80);
	return Bytes + static_cast<char>(Value);
}

std::string NumberField(uint64_t Field, uint64_t Value) { return AsVarint(Field << 3 | WireVarint) + AsVarint(Value); }
std::string BytesField(uint64_t Field, std::string_view Bytes) { return (AsVarint(Field << 3 | WireBytes) + AsVarint(Bytes.size())).append(Bytes); }

std::string EncodeAgent(int Id, const std::vector<float>& Values)
{
	// Every platform that Unreal runs on is little-endian.
	const std::string_view Packed(reinterpret_cast<const char*>(Values.data()), Values.size() * sizeof(float));
	const std::string Observation = BytesField(/*shape*/ 1, AsVarint(Values.size())) + BytesField(/*float_data*/ 4, BytesField(1, Packed))
		+ BytesField(/*dimension_properties*/ 6, AsVarint(1)) + BytesField(/*name*/ 8, "Footwork");
	return NumberField(/*id*/ 10, static_cast<uint64_t>(Id)) + BytesField(/*observations*/ 13, Observation);
}

/** Finds fields by number, and remembers whether any message was malformed. */
struct ProtoReader
{
	struct Field
	{
		uint64_t Number = 0;
		std::string_view Bytes;
	};

	bool bMalformed = false;

	std::vector<Field> All(std::string_view Message, uint64_t Wanted)
	{
		std::vector<Field> Found;
		ByteCursor Cursor{Message};
		while (!Cursor.Rest.empty() && !bMalformed)
		{
			const uint64_t Tag = Cursor.Varint();
			Field Value;
			switch (Tag & 7)
			{
			case WireVarint: Value.Number = Cursor.Varint(); break;
			case WireFixed64: Value.Bytes = Cursor.Take(8); break;
			case WireBytes: Value.Bytes = Cursor.Take(Cursor.Varint()); break;
			case WireFixed32: Value.Bytes = Cursor.Take(4); break;
			default: bMalformed = true;
			}
			bMalformed |= Cursor.bOverran;
			if (Tag >> 3 == Wanted) Found.push_back(Value);
		}
		return Found;
	}

	Field Last(std::string_view Message, uint64_t Wanted)
	{
		const std::vector<Field> Found = All(Message, Wanted);
		return Found.empty() ? Field{} : Found.back();
	}
};

size_t ReceiveUpTo(IByteStream& Stream, std::string& Buffer)
{
	size_t Done = 0;
	for (size_t Moved = 1; Done < Buffer.size() && Moved > 0; Done += Moved) Moved = Stream.Receive(&Buffer[Done], Buffer.size() - Done);
	return Done;
}
} // namespace

std::string LittleEndian(uint32_t Value)
{
	return {static_cast<char>(Value), static_cast<char>(Value >> 8), static_cast<char>(Value >> 16), static_cast<char>(Value >> 24)};
}

std::string_view ByteCursor::Take(uint64_t Size)
{
	bOverran |= Size > Rest.size();
	const std::string_view Taken = bOverran ? std::string_view{} : Rest.substr(0, static_cast<size_t>(Size));
	Rest.remove_prefix(bOverran ? Rest.size() : Taken.size());
	return Taken;
}

uint32_t ByteCursor::Integer()
{
	uint32_t Value = 0;
	const std::string_view Bytes = Take(sizeof(Value));
	if (!Bytes.empty()) std::memcpy(&Value, Bytes.data(), sizeof(Value));
	return Value;
}

uint64_t ByteCursor::Varint()
{
	uint64_t Value = 0;
	for (int Shift = 0; Shift < 64; Shift += 7)
	{
		const std::string_view Byte = Take(1);
		if (Byte.empty()) break;
		Value |= static_cast<uint64_t>(Byte[0] & 0x7F) << Shift;
		if (!(Byte[0] & 0x80)) return Value;
	}
	bOverran = true;
	return 0;
}

std::vector<double> ByteCursor::Floats(size_t Count)
{
	std::vector<float> Values(Count);
	const std::string_view Bytes = Take(Count * sizeof(float));
	if (!Bytes.empty()) std::memcpy(Values.data(), Bytes.data(), Bytes.size());
	return {Values.begin(), Values.end()};
}

bool SendFrame(IByteStream& Stream, std::string_view Message)
{
	const std::string Frame = LittleEndian(static_cast<uint32_t>(Message.size())).append(Message);
	size_t Done = 0;
	for (size_t Moved = 1; Done < Frame.size() && Moved > 0; Done += Moved) Moved = Stream.Send(&Frame[Done], Frame.size() - Done);
	return Done == Frame.size();
}

bool ReceiveFrame(IByteStream& Stream, std::string& Message, std::string& Problem)
{
	std::string Prefix(sizeof(uint32_t), '\0');
	const size_t PrefixBytes = ReceiveUpTo(Stream, Prefix);
	const size_t Size = ByteCursor{Prefix}.Integer();
	if (PrefixBytes == 0) Problem = "the trainer has gone, or does not answer";
	else if (PrefixBytes < Prefix.size()) Problem = "a message from the trainer was cut off in its length";
	else if (Size > LargestFrameBytes) Problem = "a message of " + std::to_string(Size) + " bytes is over the limit of 64 MiB; is it Footwork that listens on this port?";
	else
	{
		Message.resize(Size);
		const size_t Arrived = ReceiveUpTo(Stream, Message);
		if (Arrived == Size) return true;
		Problem = "a message from the trainer was cut off after " + std::to_string(Arrived) + " of " + std::to_string(Size) + " bytes";
	}
	return false;
}

std::string EncodeBareStatus(int Status) { return BytesField(/*header*/ 1, NumberField(1, static_cast<uint64_t>(Status))); }

std::string EncodeHandshake()
{
	const std::string Capabilities = NumberField(/*baseRLCapabilities*/ 1, 1) + NumberField(/*hybridActions*/ 4, 1);
	const std::string Greeting = BytesField(/*name*/ 1, "Unreal") + BytesField(/*communication_version*/ 2, CommunicationVersion)
		+ BytesField(/*package_version*/ 7, PluginVersion) + BytesField(8, Capabilities);
	return EncodeBareStatus(StatusOk) + BytesField(/*unity_output*/ 2, BytesField(/*rl_initialization_output*/ 2, Greeting));
}

std::string EncodeRequest(const EditorRequest& Request)
{
	std::string Agents, Side, Step;
	int Id = Request.FirstAgentId;
	for (const std::vector<float>& Observation : Request.Observations) Agents += BytesField(1, EncodeAgent(Id++, Observation));
	for (const std::string& Message : Request.SideMessages) Side.append(SideChannelId).append(LittleEndian(static_cast<uint32_t>(Message.size()))).append(Message);
	if (!Agents.empty()) Step = BytesField(/*agentInfos*/ 2, BytesField(1, Request.Behavior) + BytesField(2, Agents));
	std::string Output = BytesField(/*rl_output*/ 1, Step + BytesField(/*side_channel*/ 3, Side));
	if (Request.ActionSize > 0)
	{
		const std::string Parameters = BytesField(/*brain_name*/ 7, Request.Behavior) + NumberField(/*is_training*/ 8, 1)
			+ BytesField(/*action_spec*/ 9, NumberField(1, Request.ActionSize));
		Output += BytesField(/*rl_initialization_output*/ 2, BytesField(/*brain_parameters*/ 5, Parameters));
	}
	return EncodeBareStatus(StatusOk) + BytesField(/*unity_output*/ 2, Output);
}

bool DecodeReply(std::string_view Message, std::string_view Behavior, TrainerReply& Out)
{
	ProtoReader Read;
	Out = {};
	const std::string_view Header = Read.Last(Message, 1).Bytes, Input = Read.Last(Message, /*unity_input*/ 3).Bytes;
	const std::string_view Step = Read.Last(Input, /*rl_input*/ 1).Bytes;
	Out.Status = static_cast<int>(Read.Last(Header, 1).Number);
	Out.StatusText = Read.Last(Header, 2).Bytes;
	Out.Version = Read.Last(Read.Last(Input, /*rl_initialization_input*/ 2).Bytes, 2).Bytes;
	Out.bQuit = Read.Last(Step, /*command*/ 4).Number == 2;
	for (const ProtoReader::Field& Entry : Read.All(Step, /*agent_actions*/ 1))
	{
		if (Read.Last(Entry.Bytes, 1).Bytes != Behavior) continue;
		for (const ProtoReader::Field& Agent : Read.All(Read.Last(Entry.Bytes, 2).Bytes, 1))
		{
			std::string Packed;
			for (const ProtoReader::Field& Run : Read.All(Agent.Bytes, /*continuous_actions*/ 6)) Packed.append(Run.Bytes);
			Out.Actions.push_back(ByteCursor{Packed}.Floats(Packed.size() / sizeof(float)));
		}
	}
	ByteCursor Side{Read.Last(Step, /*side_channel*/ 5).Bytes};
	while (!Side.Rest.empty())
	{
		const std::string_view Channel = Side.Take(SideChannelId.size());
		const std::string_view Payload = Side.Take(Side.Integer());
		if (Channel == SideChannelId) Out.SideMessages.emplace_back(Payload);
	}
	return !Read.bMalformed && !Side.bOverran;
}
} // namespace Footwork
