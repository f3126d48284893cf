using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Text.Json;
using Footwork.Core;

/// <summary>Each line of input is [command, arguments...], and names a public method of this class.</summary>
static class Commands
{
    static readonly List<object[]> events = new();
    static Character character;
    static RemoteWorld world;
    static TrainingSession session;
    static SkinBinding skin;

    static void Main()
    {
        // Half the world writes 0,5 for a half, which must not reach the parser.
        var commas = (System.Globalization.CultureInfo)System.Globalization.CultureInfo.InvariantCulture.Clone();
        (commas.NumberFormat.NumberDecimalSeparator, commas.NumberFormat.NumberGroupSeparator) = (",", ".");
        System.Globalization.CultureInfo.CurrentCulture = commas;
        while (Console.ReadLine() is string line)
        {
            JsonElement[] parts = JsonSerializer.Deserialize<JsonElement[]>(line);
            MethodInfo command = typeof(Commands).GetMethod(parts[0].GetString());
            object[] args = command.GetParameters().Select(
                (p, i) => parts[i + 1].Deserialize(p.ParameterType, Pipe.Options)).ToArray();
            try { Pipe.Send(new { result = command.Invoke(null, args) }); }
            catch (TargetInvocationException e) when (e.InnerException is FootworkException)
            {
                Pipe.Send(new { refused = e.InnerException.Message });
            }
            catch (TargetInvocationException e) { Pipe.Send(new { crashed = e.InnerException.ToString() }); }
        }
    }

    public static RagdollPlan Plan(string ragdoll) => new(Json.Parse(ragdoll, "ragdoll"));
    public static string ParseText(string json) => Json.Parse(json, "text").Text;
    public static List<string> Problems(string ragdoll, double stepS, Vec3 gravity) =>
        SolverSettings.Problems(Plan(ragdoll), stepS, gravity);

    public static object Constants() => new
    {
        Protocol.Version, Protocol.PackageVersion, Protocol.ChannelId,
        SolverSettings.SolverType, SolverSettings.PositionIterations, SolverSettings.VelocityIterations,
    };

    public static int[] DecisionSteps(int controlHz, float stepS, int steps)
    {
        var clock = new ControlClock(controlHz);
        return Enumerable.Range(0, steps).Where(step => clock.Tick(stepS)).ToArray();
    }

    public static void NewCharacter(string card, Vec3 ground)
    {
        character = new Character(new BrainCard(card), new RemoteNetwork(), world = new RemoteWorld(ground));
        character.Events.Fell += body => events.Add(new object[] { "fell", body });
        character.Events.Footstep += (foot, position) => events.Add(new object[] { "footstep", foot, position });
        character.Events.GoalReached += goal => events.Add(new object[] { "reached", goal });
        character.Events.MoveStarted += move => events.Add(new object[] { "move", move });
        character.Events.KnockedDown += () => events.Add(new object[] { "down" });
        character.Events.BackUp += () => events.Add(new object[] { "up" });
        character.Events.Threw += () => events.Add(new object[] { "threw" });
    }

    public static void Enter(Vec3 ground, double headingRad) =>
        character.Enter(character.Card.Start(ground, headingRad));
    public static void Leave() => character.Dispose();
    public static void SetPosition(string goal, Vec3 position) => character.Goals.Set(goal, position);
    public static void SetNumber(string goal, double number) => character.Goals.Set(goal, number);
    public static void SetChoice(string goal, string choice) => character.Goals.Set(goal, choice);
    public static void SetDirection(string goal, Vec3 direction) => character.Goals.SetDirection(goal, direction);
    public static void Press(string button) => character.Goals.Press(button);
    public static object Doing() =>
        new object[] { character.Events.Move, character.Events.IsDown, character.Events.IsHoldingBall };
    public static void SetPlacesBall(bool places) => character.PlacesBall = places;
    public static void SetLimp(bool limp) => character.IsLimp = limp;
    public static void SetStrength(double strength) => character.Strength = strength;
    public static void Hit(Vec3 impulseNs, Vec3 point) => character.AddHit(impulseNs, point);

    public static Vec3 Footing(BodyState root) => character.Footing(root, Quat.Identity).Ground;
    public static Quat Heading(BodyState root, Quat last) => character.Footing(root, last).Heading;

    public static BodyState[] Poses(double share)
    {
        var poses = new BodyState[character.Card.Plan.Links.Length];
        character.PoseAt(share, poses);
        return poses;
    }

    /// <summary>As Unity's fixed update would. Gives the events.</summary>
    public static object Run(int steps, double stepS)
    {
        events.Clear();
        for (int step = 0; step < steps; step++)
        {
            character.BeforePhysicsStep(stepS);
            world.Step(stepS);
        }
        return events;
    }

    public static long GarbageBytes(string text, int steps)
    {
        var card = new BrainCard(text);
        var still = new StillWorld(card);
        var quiet = new Character(card, still, still);
        quiet.Enter(card.Start(default, 0));
        long before = 0;
        for (int step = -10; step < steps; step++)
        {
            if (step == 0) before = GC.GetAllocatedBytesForCurrentThread();
            quiet.BeforePhysicsStep(1.0 / card.Plan.PhysicsHz);
        }
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }

    public static object RegulationHoop() => new object[] { HoopPlan.Regulation, HoopPlan.RimHeightM };
    public static bool[] WentThrough(Vec3 rim, Vec3[] before, Vec3[] after) =>
        before.Zip(after, (from, to) => HoopPlan.Regulation.WentThrough(rim, from, to)).ToArray();

    public static List<Block> Hills() => SampleLevels.Hills();
    public static object Course() => new object[] { SampleLevels.Course(), SampleLevels.CourseLengthM };
    public static Vec3 StickInWorld(double right, double up, Quat camera) => Stick.InWorld(right, up, camera);

    public static int[] MatchBones(string[] bones) =>
        BoneNames.Match(character.Card.Plan.Links.Select(link => link.Name).ToArray(), bones);

    public static Vec3 BindSkin(bool[] bound, BodyState[] bones, Vec3 ground, Quat facing) =>
        (skin = new SkinBinding(character.Card.Plan, bound, bones, ground, facing)).RootOffset;

    public static void EnterFromSkin(BodyState[] before, BodyState[] bones, double seconds) =>
        character.Enter(skin.Match(before, bones, seconds));

    public static BodyState[] BlendSkin(BodyState[] bones, double share)
    {
        skin.Blend(Poses(1), share, bones);
        return bones;
    }

    /// <param name="frames">[F, nodes], with null for a node that is gone.</param>
    public static string[] Record(
        RigNode[] nodes, RigSkin[] skins, double[] clockS, Frame?[][] frames, double lengthS, string name,
        string[] folders)
    {
        var take = new Take(new Rig(nodes, skins), lengthS);
        foreach (var (timeS, frame) in clockS.Zip(frames)) take.Add(timeS, node => frame[node]);
        string path = TakeFile.Save(take, name, folders);
        return new[] { path, TakeFile.Report(take, path) };
    }

    public static void NewSession(Vec3 gravity) =>
        session = new TrainingSession(origin => new RemoteWorld(origin), gravity);
    public static void NewStillSession(Vec3 gravity) =>
        session = new TrainingSession(_ => new StillWorld(), gravity);
    public static bool[] TakeTurns(double[] clockS) => clockS.Select(session.TakeTurn).ToArray();

    /// <summary>Takes a reply, and gives the next request.</summary>
    public static object Exchange(byte[][] messages, double[][] actions)
    {
        foreach (byte[] message in messages) session.Inbox.Enqueue(message);
        for (int i = 0; i < actions.Length; i++) actions[i].CopyTo(session.Trainees[i].Actions, 0);
        session.Advance();
        byte[][] sent = session.Outbox.ToArray();
        session.Outbox.Clear();
        return new { session.Behavior, Messages = sent, Observations = session.Trainees.Select(trainee => trainee.Observation) };
    }

    public static object Trials(string recorded) => SelfTest.Trials(recorded, origin => new RemoteWorld(origin));
    public static object Walk(string card) =>
        SelfTest.Walk(new BrainCard(card), new RemoteNetwork(), origin => new RemoteWorld(origin));
}
