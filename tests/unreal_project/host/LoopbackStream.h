// A TCP connection to a port of this machine, in the place of Unreal's FSocket.
#pragma once

#include "MujocoStage.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

class LoopbackStream final : public IByteStream
{
public:
	/** A small `InMostBytes` splits every message, as a socket may. */
	LoopbackStream(int Port, size_t InMostBytes) : MostBytes(InMostBytes)
	{
		sockaddr_in Address{};
		Address.sin_family = AF_INET;
		Address.sin_port = htons(static_cast<uint16_t>(Port));
		Address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
		const int On = 1;
		setsockopt(Socket, IPPROTO_TCP, TCP_NODELAY, &On, sizeof(On));
		if (connect(Socket, reinterpret_cast<sockaddr*>(&Address), sizeof(Address)) != 0) Die("no trainer listens");
	}

	~LoopbackStream() override { close(Socket); }
	size_t Send(const char* Data, size_t Size) override { return Moved(send(Socket, Data, std::min(Size, MostBytes), MSG_NOSIGNAL)); }
	size_t Receive(char* Data, size_t Size) override { return Moved(recv(Socket, Data, std::min(Size, MostBytes), 0)); }

private:
	static size_t Moved(ssize_t Result) { return Result > 0 ? static_cast<size_t>(Result) : 0; }

	int Socket = socket(AF_INET, SOCK_STREAM, 0);
	size_t MostBytes;
};
