using System;

namespace Footwork.Core
{
    /// <summary>What an ArticulationBody reports. Its velocity is that of its centre of mass.</summary>
    public struct LinkState
    {
        public Vec3 Position, CentreVelocity, SpinRadS;
        public Quat Rotation;
        public bool OnGround;
        /// <summary>What its character's free ball gave it, in the last physics step.</summary>
        public Vec3 BallImpulseNs;
    }

    /// <summary>A tree of ArticulationBodies. Every number is as Unity takes or gives it.</summary>
    public interface IArticulation : IDisposable
    {
        /// <summary>The links after the last physics step.</summary>
        void Read(LinkState[] links);
        void Write(LinkState root, double[] jointRad, double[] jointRadS);
        void SetTargets(double[] degrees);
        /// <summary>Factors on the plan's gains.</summary>
        void ScaleDrives(double stiffness, double damping);
        /// <summary>Forgets the last contacts, and pushes the root's centre of mass for one step.</summary>
        void BeginStep(Vec3 rootForceN);
        void AddImpulse(int link, Vec3 impulseNs, Vec3 point);
    }

    /// <summary>A physics scene.</summary>
    public interface IWorld
    {
        /// <summary>Builds the rest pose with its root at `position`.</summary>
        IArticulation Build(RagdollPlan plan, Vec3 position);
        /// <summary>The world height of the ground under a point; null over a void.</summary>
        double? GroundHeightBelow(Vec3 point);
    }

    /// <summary>Rays that are cast together, straight down. Only ground stops them.</summary>
    public interface IGroundRays : IDisposable
    {
        /// <summary>Gives the world height of each ray's first hit, or negative infinity.</summary>
        void Cast(Vec3[] starts, double lengthM, double[] heights);
    }

    /// <summary>A sphere that physics moves.</summary>
    public interface IBall : IDisposable
    {
        /// <summary>After the last physics step.</summary>
        Vec3 Velocity { get; }
        void Place(BodyState state);
    }

    /// <summary>A physics scene that also serves brains which see the ground or hold a ball.</summary>
    public interface IGameWorld : IWorld
    {
        IGroundRays BuildRays(int count);
        /// <param name="holder">One that this world built.</param>
        IBall BuildBall(BallPlan plan, IArticulation holder);
    }

    /// <summary>A sphere that physics moves, with `BallMotion.Correct` applied after each step.</summary>
    public interface IFreeBall : IDisposable
    {
        /// <summary>As the last physics step or `Place` left it.</summary>
        BodyState Read();
        void Place(BodyState state);
    }

    /// <summary>A fixed rim and board, which no ragdoll meets.</summary>
    public interface IHoop : IDisposable
    {
        void Place(Frame rim);
    }

    /// <summary>A physics scene that also serves brains which play with a free ball.</summary>
    public interface ICourt : IWorld
    {
        IFreeBall BuildFreeBall(FreeBallPlan plan);
        IHoop BuildHoop(HoopPlan plan);
    }

    /// <summary>A physics scene for one character, with level ground, that its owner steps.</summary>
    public interface IPrivateWorld : IWorld, IDisposable
    {
        void Step(double seconds);
        void SetGroundFriction(double friction);
        void ShowGoal(Vec3 position);
    }
}
