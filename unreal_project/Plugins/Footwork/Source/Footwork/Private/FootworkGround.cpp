#include "FootworkGround.h"

#include "CollisionQueryParams.h"
#include "Components/PrimitiveComponent.h"
#include "Engine/HitResult.h"
#include "Engine/World.h"
#include "FootworkGlue.h"

std::optional<double> FFootworkGround::CastDown(Footwork::Vec FromCm, double LengthCm)
{
	constexpr int32 MostPropsInAPile = 16;
	FCollisionResponseParams Responses;
	Responses.CollisionResponse.SetResponse(ECC_Pawn, ECR_Ignore);
	Responses.CollisionResponse.SetResponse(ECC_PhysicsBody, ECR_Ignore);
	FCollisionQueryParams Query = FCollisionQueryParams::DefaultQueryParam;
	// The simple collision is what the limbs land on.
	Query.bTraceComplex = false;
	const FVector From = Footwork::ToUnreal(FromCm), To = From - FVector(0, 0, LengthCm);
	FHitResult Hit;
	for (int32 Passed = 0; Passed <= MostPropsInAPile && World.LineTraceSingleByChannel(Hit, From, To, Channel, Query, Responses); ++Passed)
	{
		// A loose prop need not be of the type PhysicsBody.
		const UPrimitiveComponent* Struck = Hit.GetComponent();
		if (!Struck || !Struck->IsSimulatingPhysics()) return Hit.bStartPenetrating ? FromCm.Z : Hit.ImpactPoint.Z;
		Query.AddIgnoredComponent(Struck);
	}
	return std::nullopt;
}
