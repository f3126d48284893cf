using System;
using System.Linq;
using System.Text.Json;
using System.Text.Json.Serialization;
using Footwork.Core;

/// <summary>Lines of JSON to and from the tests. Vectors are [x, y, z], and rotations [x, y, z, w].</summary>
static class Pipe
{
    public static readonly JsonSerializerOptions Options = new()
    {
        IncludeFields = true,
        NumberHandling = JsonNumberHandling.AllowNamedFloatingPointLiterals,
        Converters =
        {
            new AsNumbers<Vec3>(v => new[] { v.X, v.Y, v.Z }, n => new Vec3(n[0], n[1], n[2])),
            new AsNumbers<Quat>(
                q => new[] { q.Xyz.X, q.Xyz.Y, q.Xyz.Z, q.W }, n => new Quat(new Vec3(n[0], n[1], n[2]), n[3])),
            // Frames only come in, as a matrix's last three columns.
            new AsNumbers<Frame>(
                null, n => Frame.FromColumns(new(n[0], n[1], n[2]), new(n[3], n[4], n[5]), new(n[6], n[7], n[8]))),
            new JsonStringEnumConverter(),
        },
    };

    public static void Send(object message) => Console.WriteLine(JsonSerializer.Serialize(message, Options));

    public static void Tell(int world, string call, params object[] args) => Send(new { world, call, args });

    public static T Ask<T>(int world, string call, params object[] args)
    {
        Send(new { world, call, args, answer = true });
        return JsonSerializer.Deserialize<T>(Console.ReadLine(), Options);
    }

    sealed class AsNumbers<T> : JsonConverter<T>
    {
        readonly Func<T, double[]> write;
        readonly Func<double[], T> read;

        public AsNumbers(Func<T, double[]> write, Func<double[], T> read) => (this.write, this.read) = (write, read);

        public override T Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) =>
            read(JsonSerializer.Deserialize<double[]>(ref reader, options));

        public override void Write(Utf8JsonWriter writer, T value, JsonSerializerOptions options) =>
            JsonSerializer.Serialize(writer, write(value), options);
    }
}

/// <summary>Where the package has Unity, the tests have Python.</summary>
sealed class RemoteWorld : IPrivateWorld, IGameWorld, ICourt, IArticulation
{
    readonly int id;
    RemoteFreeBall freeBall;

    public RemoteWorld(Vec3 origin) => id = Pipe.Ask<int>(-1, "make_world", origin);

    public IArticulation Build(RagdollPlan plan, Vec3 position)
    {
        var bodies = Enumerable.Range(0, plan.Links.Length);
        Pipe.Tell(id, "build", plan, bodies.Select(a => bodies.Select(b => plan.Collide(a, b))));
        return this;
    }

    public double? GroundHeightBelow(Vec3 point) => Pipe.Ask<double?>(id, "ground_height", point);
    public IGroundRays BuildRays(int count) => new RemoteRays(id);
    public IBall BuildBall(BallPlan plan, IArticulation holder) => new RemoteBall(id, plan);
    public IFreeBall BuildFreeBall(FreeBallPlan plan) => freeBall = new RemoteFreeBall(id, plan);
    public IHoop BuildHoop(HoopPlan plan) => new RemoteHoop(id, plan);

    public void Step(double seconds)
    {
        Pipe.Tell(id, "step", seconds);
        freeBall?.AfterStep(seconds);
    }

    public void SetGroundFriction(double friction) => Pipe.Tell(id, "set_friction", friction);
    public void ShowGoal(Vec3 position) => Pipe.Tell(id, "show_goal", position);
    public void Read(LinkState[] links) => Pipe.Ask<LinkState[]>(id, "read").CopyTo(links, 0);
    public void Write(LinkState root, double[] jointRad, double[] jointRadS) =>
        Pipe.Tell(id, "write", root, jointRad, jointRadS);
    public void SetTargets(double[] degrees) => Pipe.Tell(id, "set_targets", degrees);
    public void ScaleDrives(double stiffness, double damping) => Pipe.Tell(id, "scale_drives", stiffness, damping);
    public void BeginStep(Vec3 rootForceN) => Pipe.Tell(id, "push_root", rootForceN);
    public void AddImpulse(int link, Vec3 impulseNs, Vec3 point) =>
        Pipe.Tell(id, "add_impulse", link, impulseNs, point);
    public void Dispose() => Pipe.Tell(id, "dispose");
}

sealed class RemoteRays : IGroundRays
{
    readonly int world;

    public RemoteRays(int world) => this.world = world;

    public void Cast(Vec3[] starts, double lengthM, double[] heights) =>
        Pipe.Ask<double?[]>(world, "cast", starts, lengthM)
            .Select(height => height ?? double.NegativeInfinity).ToArray().CopyTo(heights, 0);
    public void Dispose() => Pipe.Tell(world, "dispose_rays");
}

sealed class RemoteBall : IBall
{
    readonly int world;

    public RemoteBall(int world, BallPlan plan) => Pipe.Tell(this.world = world, "build_ball", plan);

    public Vec3 Velocity => Pipe.Ask<Vec3>(world, "ball_velocity");
    public void Place(BodyState state) => Pipe.Tell(world, "place_ball", state);
    public void Dispose() => Pipe.Tell(world, "dispose_ball");
}

/// <summary>As FootworkBall does, it corrects each step.</summary>
sealed class RemoteFreeBall : IFreeBall
{
    readonly int world;
    readonly FreeBallPlan plan;
    BodyState before;

    public RemoteFreeBall(int world, FreeBallPlan plan) =>
        Pipe.Tell(this.world = world, "build_free_ball", this.plan = plan);

    public void AfterStep(double seconds)
    {
        BodyState now = Read();
        if (BallMotion.Correct(plan, before, ref now, Vec3.Up * -9.81, seconds)) Place(now);
        before = now;
    }

    public BodyState Read() => Pipe.Ask<BodyState>(world, "read_free_ball");
    public void Place(BodyState state) => Pipe.Tell(world, "place_free_ball", before = state);
    public void Dispose() => Pipe.Tell(world, "dispose_free_ball");
}

sealed class RemoteHoop : IHoop
{
    readonly int world;

    public RemoteHoop(int world, HoopPlan plan) => Pipe.Tell(this.world = world, "build_hoop", plan);

    public void Place(Frame rim) => Pipe.Tell(world, "place_hoop", rim.Position, rim.Rotation);
    public void Dispose() => Pipe.Tell(world, "dispose_hoop");
}

sealed class RemoteNetwork : INetwork
{
    public (float[] Targets, float[] Memory) Run(float[] input, float[] memory)
    {
        float[][] outputs = Pipe.Ask<float[][]>(-1, "run_network", input, memory);
        return (outputs[0], outputs[1]);
    }
}
