// Declarations of the parts of Unreal's Core and CoreUObject that the glue uses. Nothing links.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <type_traits>

// Macros that Unreal and Windows leave defined, and that no name in the plugin may clash with.
#define PI 3.14f
#define HALF_PI 1.57f
#define check(Condition) static_assert(false)
#define verify(Condition) static_assert(false)
#define ensure(Condition) static_assert(false)
#define IN
#define OUT
#define near
#define far

#define UCLASS(...)
#define UPROPERTY(...)
#define UFUNCTION(...)
#define FOOTWORK_API
// The test's .generated.h files define one of these for each class, as the header tool does.
#define GENERATED_BODY() public: using Super = GENERATED_SUPER; static UClass* StaticClass(); private:
#define TEXT(Text) u##Text
#define INVTEXT(Text) FText::FromString(TEXT(Text))
#define UTF8_TO_TCHAR(Text) StubWiden(Text)
#define TCHAR_TO_UTF8(Text) StubNarrow(Text)
#define DECLARE_LOG_CATEGORY_EXTERN(Name, Default, Most) extern int Name
#define DEFINE_LOG_CATEGORY(Name) int Name
#define UE_LOG(Category, Level, ...) { (void)Category; (void)ELogVerbosity::Level; FString::Printf(__VA_ARGS__); }
#define IMPLEMENT_MODULE(Class, Name) IModuleInterface* Initialize##Name() { return new Class(); }
#define IMPLEMENT_PRIMARY_GAME_MODULE(Class, Name, Title) IMPLEMENT_MODULE(Class, Name)
#define DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(Name, A, NameA, B, NameB) \
	struct Name { void Broadcast(A, B) const; }

using int32 = int32_t; using uint8 = uint8_t; using uint16 = uint16_t; using uint32 = uint32_t; using uint64 = uint64_t;
using TCHAR = char16_t;
enum { INDEX_NONE = -1 };
enum EName { NAME_None };
namespace ELogVerbosity { enum Type { Error, Display }; }
const TCHAR* StubWiden(const char*);
const char* StubNarrow(const TCHAR*);

template <class T> struct TArray
{
	TArray(); TArray(std::initializer_list<T>);
	int32 Num() const; int32 Add(const T&);
	T& operator[](int32); const T& operator[](int32) const; T* begin() const; T* end() const;
	template <class... A> T& Emplace_GetRef(A... Arguments) { return *new T(Arguments...); }
};
template <class T> struct TArrayView { TArrayView(T*, int32); };
template <class T> struct TArray64 {};
template <class T> struct TConstArrayView { TConstArrayView(const TArray<T>&); TConstArrayView(std::initializer_list<T>); const T* begin() const; const T* end() const; };
template <class T> struct TConstArrayView64 { TConstArrayView64(const TArray64<T>&); };
template <class K, class V> struct TMap { V& Add(const K&, const V&); const V* Find(K) const; };
template <class T> struct TSharedPtr { TSharedPtr(); TSharedPtr(std::nullptr_t); bool IsValid() const; void Reset(); T* operator->() const; T& operator*() const; };
template <class T> struct TUniquePtr { TUniquePtr(); TUniquePtr(TUniquePtr&&); T* Get() const; T* operator->() const; T& operator*() const; };
template <class T, class... A> TSharedPtr<T> MakeShared(A&&... Arguments) { new T(Arguments...); return {}; }
template <class T, class... A> TUniquePtr<T> MakeUnique(A&&... Arguments) { new T(Arguments...); return {}; }
template <class T> struct TObjectPtr { TObjectPtr(T* = nullptr); operator T*() const; T* operator->() const; };
template <class T> struct TStrongObjectPtr { explicit TStrongObjectPtr(T* = nullptr); void Reset(T*); T* Get() const; T* operator->() const; };
template <class T> struct TWeakObjectPtr { TWeakObjectPtr(T* = nullptr); bool IsValid() const; T* Get() const; T* operator->() const; };
template <class T> struct TWeakInterfacePtr { bool IsValid() const; T* operator->() const; };

struct FString
{
	FString(); FString(const TCHAR*);
	const TCHAR* operator*() const; bool IsEmpty() const; void Empty(); bool operator==(const TCHAR*) const;
	template <size_t N, class... A> static FString Printf(const TCHAR (&)[N], A...) { static_assert((std::is_scalar_v<A> && ...)); return {}; }
};
FString operator/(const FString&, const FString&);
FString operator+(const TCHAR*, const FString&);
struct FName { FName(EName); FName(const char*); FName(const TCHAR*); bool operator==(FName) const; bool IsNone() const; FString ToString() const; };
struct FText { static FText FromString(const FString&); };
struct FColor { static const FColor Red, Green, White; };
struct FLinearColor { FLinearColor(float, float, float); };
template <class T> struct TEnumAsByte { TEnumAsByte(T); operator T() const; };
struct FTimespan { static FTimespan FromSeconds(double); };

struct FVector
{
	double X, Y, Z;
	FVector(); explicit FVector(double); FVector(double, double, double);
	FVector operator+(const FVector&) const; FVector operator-(const FVector&) const; FVector operator*(double) const;
	double Size() const; bool IsNearlyZero() const; FVector GetSafeNormal2D() const; FVector GetClampedToMaxSize(double) const;
};
struct FRotator;
struct FQuat { double X, Y, Z, W; FQuat(double InX, double InY, double InZ, double InW); FRotator Rotator() const; FQuat operator*(const FQuat&) const; FVector RotateVector(FVector) const; static const FQuat Identity; };
struct FRotator { double Pitch, Yaw, Roll; FRotator(double, double, double); FQuat Quaternion() const; FVector Vector() const; };
struct FTransform
{
	FTransform(const FQuat&, const FVector&, const FVector& Scale = FVector(1));
	static const FTransform Identity;
	FTransform operator*(const FTransform&) const;
	FVector GetLocation() const; FQuat GetRotation() const; void SetLocation(const FVector&); void SetRotation(const FQuat&);
	FQuat InverseTransformRotation(const FQuat&) const; FVector InverseTransformPosition(const FVector&) const;
	void BlendWith(const FTransform&, float Alpha);
};
struct FBox {};
struct FBoxSphereBounds { FBoxSphereBounds(const FBox&); };
struct FMath { static FVector VInterpTo(const FVector&, const FVector&, float DeltaTime, float Speed); static double FRandRange(double, double); };

struct FPaths { static FString ProjectDir(); static FString ProjectContentDir(); static FString ProjectSavedDir(); static FString ConvertRelativePathToFull(const FString&); static FString ConvertRelativePathToFull(const FString& Base, const FString&); static bool DirectoryExists(const FString&); };
struct FFileHelper { static bool LoadFileToString(FString&, const TCHAR*); static bool LoadFileToArray(TArray64<uint8>&, const TCHAR*); static bool SaveArrayToFile(TArrayView<const uint8>, const TCHAR*); };
struct IFileManager
{
	static IFileManager& Get(); void FindFiles(TArray<FString>&, const TCHAR*, bool Files, bool Directories);
	bool FileExists(const TCHAR*); bool Delete(const TCHAR*); bool Move(const TCHAR* Dest, const TCHAR* Src, bool Replace);
};
struct FApp { static bool UseFixedTimeStep(); static void SetUseFixedTimeStep(bool); static double GetFixedDeltaTime(); static void SetFixedDeltaTime(double); };
struct FCommandLine { static const TCHAR* Get(); };
struct FParse { static bool Value(const TCHAR* Stream, const TCHAR* Match, int32&); };
struct FPlatformMisc { static void RequestExit(bool Force); };
struct IPlugin { FString GetBaseDir() const; };
struct IPluginManager { static IPluginManager& Get(); TSharedPtr<IPlugin> FindPlugin(const FString&); };
struct IModuleInterface { virtual ~IModuleInterface(); virtual void StartupModule(); virtual void ShutdownModule(); };
struct FDefaultModuleImpl : IModuleInterface {};
struct FDefaultGameModuleImpl : FDefaultModuleImpl {};

class UWorld;
template <class... A> struct TDelegate
{
	template <class F> static TDelegate CreateLambda(F Lambda) { std::function<void(A...)> Checked = Lambda; return {}; }
	template <class T> static TDelegate CreateRaw(T*, void (T::*)(A...));
};
template <class... A> struct TMulticastDelegate { using FDelegate = TDelegate<A...>; template <class T> void AddRaw(T*, void (T::*)(A...)); template <class T> void AddUObject(T*, void (T::*)(A...)); void RemoveAll(const void*); };
using FSimpleMulticastDelegate = TMulticastDelegate<>;
using FConsoleCommandWithWorldAndArgsDelegate = TDelegate<const TArray<FString>&, UWorld*>;
struct FAutoConsoleCommandWithWorldAndArgs { FAutoConsoleCommandWithWorldAndArgs(const TCHAR*, const TCHAR*, const FConsoleCommandWithWorldAndArgsDelegate&); };
template <class T> struct TAutoConsoleVariable { TAutoConsoleVariable(const TCHAR*, const T&, const TCHAR*); T GetValueOnGameThread() const; };

class UClass;
class FObjectInitializer;
class UObject { public: virtual ~UObject(); template <class T> T* CreateDefaultSubobject(FName); bool TryUpdateDefaultConfigFile(); FString GetName() const; FName GetFName() const; };
template <class T> T* NewObject(UObject* Outer = nullptr);
template <class T> T* Cast(UObject*);
bool IsValid(const UObject*);
struct ConstructorHelpers { template <class T> struct FObjectFinder { explicit FObjectFinder(const TCHAR*); TObjectPtr<T> Object; }; };
