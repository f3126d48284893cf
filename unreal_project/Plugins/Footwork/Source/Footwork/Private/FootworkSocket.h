// The connection to a trainer on this machine.
#pragma once

#include "Common/TcpSocketBuilder.h"
#include "CoreMinimal.h"
#include "FootworkCore/Host.h"
#include "Interfaces/IPv4/IPv4Endpoint.h"
#include "SocketSubsystem.h"
#include "Sockets.h"

class FFootworkSocket final : public Footwork::IByteStream
{
public:
	FFootworkSocket() : Socket(FTcpSocketBuilder(TEXT("Footwork")).AsBlocking().Build()) {}

	virtual ~FFootworkSocket() override
	{
		if (Socket) ISocketSubsystem::Get(PLATFORM_SOCKETSUBSYSTEM)->DestroySocket(Socket);
	}

	bool Connect(int32 Port)
	{
		const FIPv4Endpoint Trainer(FIPv4Address(127, 0, 0, 1), static_cast<uint16>(Port));
		if (!Socket || !Socket->Connect(*Trainer.ToInternetAddr())) return false;
		Socket->SetNoDelay(true);
		return true;
	}

	virtual size_t Send(const char* Data, size_t Size) override
	{
		int32 Sent = 0;
		const bool bSent = Socket->Wait(ESocketWaitConditions::WaitForWrite, FTimespan::FromSeconds(PatienceS))
			&& Socket->Send(reinterpret_cast<const uint8*>(Data), static_cast<int32>(Size), Sent);
		return bSent ? static_cast<size_t>(Sent) : 0;
	}

	virtual size_t Receive(char* Data, size_t Size) override
	{
		int32 Received = 0;
		const bool bReceived = Socket->Wait(ESocketWaitConditions::WaitForRead, FTimespan::FromSeconds(PatienceS))
			&& Socket->Recv(reinterpret_cast<uint8*>(Data), static_cast<int32>(Size), Received);
		return bReceived ? static_cast<size_t>(Received) : 0;
	}

	/** The editor is frozen while it waits, so a trainer that hangs must not hold it for ever. */
	double PatienceS = 120;

private:
	FSocket* Socket;
};
