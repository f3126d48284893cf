// Declarations of the actors, components, NNE, sockets and editor menus that the glue uses.
#pragma once

#include "UnrealPhysics.h"

namespace EEndPlayReason { enum Type { Destroyed }; }
namespace EComponentMobility { enum Type { Static, Movable }; }
enum ELevelTick { LEVELTICK_All };
enum ETickingGroup { TG_PrePhysics, TG_PostPhysics };
enum ECollisionChannel { ECC_Pawn, ECC_PhysicsBody };
enum ECollisionResponse { ECR_Ignore };
enum class ETeleportType { None, TeleportPhysics };
enum class EVisibilityBasedAnimTickOption { AlwaysTickPoseAndRefreshBones };
struct FTickFunction { uint8 bCanEverTick : 1; ETickingGroup TickGroup; };
struct FActorComponentTickFunction : FTickFunction {};
class UPrimitiveComponent;
struct FHitResult { FVector ImpactPoint; uint8 bStartPenetrating : 1; UPrimitiveComponent* GetComponent() const; };
struct FCollisionQueryParams { static FCollisionQueryParams DefaultQueryParam; bool bTraceComplex; void AddIgnoredComponent(const UPrimitiveComponent*); };
struct FCollisionResponseContainer { bool SetResponse(ECollisionChannel, ECollisionResponse); };
struct FCollisionResponseParams { FCollisionResponseContainer CollisionResponse; };
struct FKey {};
struct EKeys
{
	static const FKey LeftMouseButton, RightMouseButton, W, A, S, D, Q, E, F, K, R, SpaceBar, LeftShift;
	static const FKey Gamepad_LeftX, Gamepad_LeftY, Gamepad_RightX, Gamepad_FaceButton_Bottom, Gamepad_FaceButton_Left, Gamepad_FaceButton_Top, Gamepad_FaceButton_Right;
};
struct FReferenceSkeleton { int32 GetNum() const; FName GetBoneName(int32) const; int32 GetParentIndex(int32) const; const TArray<FTransform>& GetRefBonePose() const; };
class USkinnedAsset : public UObject { public: FReferenceSkeleton& GetRefSkeleton(); };
class UStaticMesh : public UObject {};
class UMaterialInterface : public UObject {};
class UMaterialInstanceDynamic : public UMaterialInterface { public: void SetVectorParameterValue(FName, FLinearColor); };
class AActor;

class UActorComponent : public UObject
{
public:
	FActorComponentTickFunction PrimaryComponentTick;
	AActor* GetOwner() const; UWorld* GetWorld() const;
	void RegisterComponent(); void DestroyComponent(); void SetCanEverAffectNavigation(bool); void AddTickPrerequisiteComponent(UActorComponent*);
	virtual void BeginPlay(); virtual void EndPlay(const EEndPlayReason::Type);
	virtual void TickComponent(float, ELevelTick, FActorComponentTickFunction*); virtual void AsyncPhysicsTickComponent(float DeltaTime, float SimTime);

protected:
	void SetAsyncPhysicsTickEnabled(bool);
};

class USceneComponent : public UActorComponent
{
public:
	const FTransform& GetComponentTransform() const; FVector GetComponentLocation() const; FVector GetComponentScale() const; FVector GetForwardVector() const;
	void SetWorldTransform(const FTransform&); void SetRelativeTransform(const FTransform&); void SetRelativeScale3D(FVector); void SetRelativeLocation(FVector); FVector GetRelativeLocation() const;
	void SetWorldLocation(FVector, bool bSweep = false, FHitResult* = nullptr, ETeleportType = ETeleportType::None);
	void SetupAttachment(USceneComponent*); USceneComponent* GetAttachParent() const; void GetChildrenComponents(bool bAllDescendants, TArray<USceneComponent*>&) const;
	void SetMobility(EComponentMobility::Type); void SetVisibility(bool); bool IsVisible() const; void SetUsingAbsoluteScale(bool);
	virtual FBoxSphereBounds CalcBounds(const FTransform&) const;
};

class UPrimitiveComponent : public USceneComponent
{
public:
	UPrimitiveComponent(const FObjectInitializer&);
	FBodyInstance BodyInstance;
	virtual UBodySetup* GetBodySetup();
	void SetCollisionProfileName(FName); void SetCollisionResponseToChannel(ECollisionChannel, ECollisionResponse); void SetGenerateOverlapEvents(bool); void SetPhysMaterialOverride(UPhysicalMaterial*); void SetMassOverrideInKg(FName Bone, float);
	void SetPhysicsLinearVelocity(FVector); void SetPhysicsAngularVelocityInRadians(FVector); void SetSimulatePhysics(bool); bool IsSimulatingPhysics() const;
	UMaterialInstanceDynamic* CreateDynamicMaterialInstance(int32, UMaterialInterface*);
	int32 GetNumMaterials() const; UMaterialInterface* GetMaterial(int32) const; void SetMaterial(int32, UMaterialInterface*);
};

class UCameraComponent : public USceneComponent {};
class UStaticMeshComponent : public UPrimitiveComponent { public: bool SetStaticMesh(UStaticMesh*); };
class UInstancedStaticMeshComponent : public UStaticMeshComponent { public: int32 AddInstance(const FTransform&); void ClearInstances(); };
class USphereComponent : public UPrimitiveComponent { public: USphereComponent(const FObjectInitializer&); void InitSphereRadius(float); void SetSphereRadius(float); float GetShapeScale() const; float GetScaledSphereRadius() const; };

class USkinnedMeshComponent : public UPrimitiveComponent
{
public:
	EVisibilityBasedAnimTickOption VisibilityBasedAnimTickOption; uint8 bEnableUpdateRateOptimizations : 1; TWeakObjectPtr<USkinnedMeshComponent> LeaderPoseComponent;
	int32 GetForcedLOD() const; void SetForcedLOD(int32);
	USkinnedAsset* GetSkinnedAsset() const; void SetSkinnedAssetAndUpdate(USkinnedAsset*); FTransform GetBoneTransform(int32) const; void RefreshBoneTransforms();
};

class USkeletalMeshComponent : public USkinnedMeshComponent { public: TArray<FTransform> GetBoneSpaceTransforms(); };
class UPoseableMeshComponent : public USkinnedMeshComponent { public: UPoseableMeshComponent(const FObjectInitializer&); TArray<FTransform> BoneSpaceTransforms; };

class AActor : public UObject
{
public:
	FTickFunction PrimaryActorTick;
	UWorld* GetWorld() const; USceneComponent* GetRootComponent() const; bool SetRootComponent(USceneComponent*); bool Destroy(); bool IsActorBeingDestroyed() const;
	FVector GetActorLocation() const; FRotator GetActorRotation() const; const FTransform& GetActorTransform() const; bool SetActorLocationAndRotation(FVector, FRotator);
	template <class T> T* FindComponentByClass() const; template <class T> void GetComponents(TArray<T*>&) const; FString GetActorNameOrLabel() const;
	virtual void OnConstruction(const FTransform&); virtual void Tick(float); virtual void AsyncPhysicsTickActor(float DeltaTime, float SimTime);

protected:
	virtual void BeginPlay(); virtual void EndPlay(const EEndPlayReason::Type);
	uint8 bAsyncPhysicsTickEnabled : 1;
};

class ADirectionalLight : public AActor { public: static UClass* StaticClass(); };

class APlayerController : public AActor
{
public:
	void SetViewTarget(AActor*); void SetShowMouseCursor(bool);
	bool DeprojectMousePositionToWorld(FVector& Location, FVector& Direction) const; bool WasInputKeyJustPressed(FKey) const; bool IsInputKeyDown(FKey) const; float GetInputAnalogKeyState(FKey) const;
};

class UWorld : public UObject
{
public:
	bool IsGameWorld() const; double GetTimeSeconds() const; float GetGravityZ() const; FPhysScene* GetPhysicsScene() const; APlayerController* GetFirstPlayerController() const;
	template <class T> T* SpawnActor(UClass*, const FVector&, const FRotator&);
	bool LineTraceSingleByChannel(FHitResult&, const FVector&, const FVector&, ECollisionChannel, const FCollisionQueryParams&, const FCollisionResponseParams&) const;
};

struct FWorldDelegates { static TMulticastDelegate<UWorld*, ELevelTick, float> OnWorldPostActorTick; };
template <class T> struct TActorIterator { explicit TActorIterator(const UWorld*); explicit operator bool() const; void operator++(); T* operator->() const; T* operator*() const; };
struct UEngine { void AddOnScreenDebugMessage(int32 Key, float Seconds, FColor, const FString&); };
extern UEngine* GEngine;
void DrawDebugSphere(const UWorld*, const FVector&, float Radius, int32 Segments, const FColor&);
void DrawDebugCylinder(const UWorld*, const FVector& Start, const FVector& End, float Radius, int32 Segments, const FColor&);
void DrawDebugBox(const UWorld*, const FVector& Centre, const FVector& Extent, const FQuat&, const FColor&);
void DrawDebugPoint(const UWorld*, const FVector&, float Size, const FColor&);

class UNNEModelData : public UObject { public: void Init(const FString& Type, TConstArrayView64<uint8>); };

namespace UE::NNE
{
enum class EResultStatus { Ok, Fail };
struct FTensorShape { static FTensorShape Make(TConstArrayView<uint32>); };
struct FSymbolicTensorShape { TConstArrayView<int32> GetData() const; };
struct FTensorDesc { const FString& GetName() const; const FSymbolicTensorShape& GetShape() const; };
struct FTensorBindingCPU { void* Data; uint64 SizeInBytes; };
struct IModelInstanceCPU
{
	TConstArrayView<FTensorDesc> GetInputTensorDescs() const; TConstArrayView<FTensorDesc> GetOutputTensorDescs() const;
	EResultStatus SetInputTensorShapes(TConstArrayView<FTensorShape>);
	EResultStatus RunSync(TConstArrayView<FTensorBindingCPU>, TConstArrayView<FTensorBindingCPU>);
};
struct IModelCPU { TSharedPtr<IModelInstanceCPU> CreateModelInstanceCPU(); };
template <class T> TWeakInterfacePtr<T> GetRuntime(const FString&);
} // namespace UE::NNE

struct INNERuntimeCPU { TSharedPtr<UE::NNE::IModelCPU> CreateModelCPU(const TObjectPtr<UNNEModelData>); };

#define PLATFORM_SOCKETSUBSYSTEM FName(TEXT("Stub"))
namespace ESocketWaitConditions { enum Type { WaitForRead, WaitForWrite }; }
struct FInternetAddr {};
struct FIPv4Address { FIPv4Address(uint8, uint8, uint8, uint8); };
struct FIPv4Endpoint { FIPv4Endpoint(const FIPv4Address&, uint16); TSharedPtr<FInternetAddr> ToInternetAddr() const; };
struct FSocket
{
	bool Connect(const FInternetAddr&); bool SetNoDelay(bool); bool Wait(ESocketWaitConditions::Type, FTimespan);
	bool Send(const uint8*, int32, int32& Sent); bool Recv(uint8*, int32, int32& Read);
};
struct FTcpSocketBuilder { FTcpSocketBuilder(const FString&); FTcpSocketBuilder AsBlocking(); FSocket* Build() const; };
struct ISocketSubsystem { static ISocketSubsystem* Get(const FName&); void DestroySocket(FSocket*); };

namespace EAppMsgType { enum Type { Ok, YesNo }; }
namespace EAppReturnType { enum Type { No, Yes }; }
struct FMessageDialog { static EAppReturnType::Type Open(EAppMsgType::Type, const FText&); };
struct FRequestPlaySessionParams {};
struct UEditorEngine { UWorld* PlayWorld; void RequestPlaySession(const FRequestPlaySessionParams&); };
extern UEditorEngine* GEditor;
struct FEditorDelegates { static TMulticastDelegate<bool> PostPIEStarted; };
using FExecuteAction = TDelegate<>;
struct FUIAction { FUIAction(FExecuteAction); };
struct FSlateIcon {};
struct FToolMenuOwnerScoped { FToolMenuOwnerScoped(void*); };
struct FToolMenuSection { void AddMenuEntry(FName, const FText& Label, const FText& ToolTip, const FSlateIcon&, const FUIAction&); };
struct UToolMenu { FToolMenuSection& AddSection(FName, const FText&); };
struct UToolMenus
{
	static UToolMenus* Get(); UToolMenu* ExtendMenu(FName);
	static void RegisterStartupCallback(const FSimpleMulticastDelegate::FDelegate&); static void UnRegisterStartupCallback(const void*); static void UnregisterOwner(void*);
};
