using System;
using Footwork.Core;

/// <summary>A world and a network that do nothing and allocate nothing, so that any garbage is the core's.</summary>
sealed class StillWorld : IGameWorld, IPrivateWorld, ICourt, IArticulation, IGroundRays, IBall, IFreeBall, INetwork
{
    readonly float[] targets, memory;

    public StillWorld() { }

    /// <summary>Its last memory is 1: a thrower holds its ball, and a hero is down.</summary>
    public StillWorld(BrainCard card)
    {
        (targets, memory) = (new float[card.Plan.DofCount], new float[card.MemorySize]);
        memory[^1] = 1;
    }

    public (float[] Targets, float[] Memory) Run(float[] input, float[] last) => (targets, memory);
    public IArticulation Build(RagdollPlan plan, Vec3 position) => this;
    public IGroundRays BuildRays(int count) => this;
    public IBall BuildBall(BallPlan plan, IArticulation holder) => this;
    public IFreeBall BuildFreeBall(FreeBallPlan plan) => this;
    public IHoop BuildHoop(HoopPlan plan) => null;
    public BodyState Read() => default;
    public double? GroundHeightBelow(Vec3 point) => 0;
    public Vec3 Velocity => default;
    public void Read(LinkState[] links) => Array.Fill(links, new LinkState { Rotation = Quat.Identity });
    public void Cast(Vec3[] starts, double lengthM, double[] heights) { }
    public void Place(BodyState state) { }
    public void Write(LinkState root, double[] jointRad, double[] jointRadS) { }
    public void SetTargets(double[] degrees) { }
    public void ScaleDrives(double stiffness, double damping) { }
    public void BeginStep(Vec3 rootForceN) { }
    public void AddImpulse(int link, Vec3 impulseNs, Vec3 point) { }
    public void Step(double seconds) { }
    public void SetGroundFriction(double friction) { }
    public void ShowGoal(Vec3 position) { }
    public void Dispose() { }
}
