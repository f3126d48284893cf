using System;
using System.Collections.Generic;

namespace Footwork.Core
{
    /// <summary>
    /// The editor's side of docs/editor-protocol.md. Its host repeats: send the outbox and the
    /// observations, put the reply into the inbox and the actions, and call `Advance`.
    /// </summary>
    public sealed class TrainingSession : IDisposable
    {
        // After a pause or a slow frame, carry on from the present rather than race to catch up.
        const double LongestLagS = 0.1;
        const int MostTrainees = 16384;

        public readonly Queue<byte[]> Inbox = new Queue<byte[]>(), Outbox = new Queue<byte[]>();
        public readonly List<Trainee> Trainees = new List<Trainee>();
        /// <summary>Raised with each problem that the trainer is told of.</summary>
        public event Action<string> Problem;
        public string Behavior { get; private set; }

        readonly Func<Vec3, IPrivateWorld> makeWorld;
        readonly Vec3 gravity;
        RagdollPlan plan;
        bool realTime, justBuilt;
        double dueAtS;

        /// <param name="makeWorld">Makes a world whose ground passes through the given point.</param>
        public TrainingSession(Func<Vec3, IPrivateWorld> makeWorld, Vec3 gravity)
        {
            (this.makeWorld, this.gravity) = (makeWorld, gravity);
            Outbox.Enqueue(Protocol.Hello());
        }

        /// <summary>Whether to exchange with the trainer now. Each true answer uses up a control step.</summary>
        public bool TakeTurn(double clockS)
        {
            if (Trainees.Count == 0) return Outbox.Count > 0;
            if (!realTime) return true;
            if (clockS < dueAtS) return false;
            dueAtS = Math.Max(dueAtS, clockS - LongestLagS) + 1.0 / plan.ControlHz;
            return true;
        }

        /// <summary>Acts on a reply, runs its control step, and fills the next observations.</summary>
        public void Advance()
        {
            justBuilt = false;
            while (Inbox.Count > 0)
            {
                try { Handle(Inbox.Dequeue()); }
                catch (FootworkException error) { Report(error.Message); }
            }
            foreach (Trainee trainee in Trainees)
            {
                if (!justBuilt) trainee.Step();
                trainee.Observe();
            }
        }

        public void Report(string problem)
        {
            Outbox.Enqueue(Protocol.Problem(problem));
            Problem?.Invoke(problem);
        }

        public void Dispose()
        {
            foreach (Trainee trainee in Trainees) trainee.Dispose();
            Trainees.Clear();
        }

        void Handle(byte[] message)
        {
            MessageKind kind = Protocol.KindOf(message);
            if (kind == MessageKind.Setup) SetUp(message);
            // After a refused setup, the rest of its reply would only bury the cause.
            if (Trainees.Count == 0) return;
            int placeWidth = BodyState.Size + 2 * plan.DofCount;
            if (kind == MessageKind.Place)
                foreach (var (index, row) in Protocol.RowsOf(message, placeWidth, Trainees.Count))
                    Trainees[index].PlaceAfterStep(row);
            if (kind == MessageKind.Vary)
                foreach (var (index, row) in Protocol.RowsOf(message, 2, Trainees.Count))
                    Trainees[index].Vary(row[0], row[1]);
            if (kind == MessageKind.Markers)
                foreach (var (index, row) in Protocol.RowsOf(message, 3, Trainees.Count))
                    Trainees[index].ShowGoal(row);
            if (kind == MessageKind.PlaceBall)
                foreach (var (index, row) in Protocol.RowsOf(message, BodyState.Size, Trainees.Count))
                    Trainees[index].Court.PlaceBallAfterStep(row);
            if (kind == MessageKind.PlaceHoop)
                foreach (var (index, row) in Protocol.RowsOf(message, TrainingCourt.HoopPoseFloats, Trainees.Count))
                    Trainees[index].Court.PlaceHoopAfterStep(row);
        }

        void SetUp(byte[] message)
        {
            Dispose();
            Json setup = Protocol.JsonOf(message);
            if (setup["protocol"].Int != Protocol.Version)
                throw new FootworkException(
                    $"The trainer speaks protocol {setup["protocol"].Int}, and Unity's Footwork package " +
                    $"{Protocol.PackageVersion} speaks {Protocol.Version}. Update the older one.");
            plan = new RagdollPlan(setup["ragdoll"]);
            (Behavior, realTime, justBuilt) = (setup["behavior"].Text, setup["real_time"].Bool, true);
            if (SolverSettings.GravityProblem(plan.GravityMS2, gravity) is string problem)
                Report($"{problem} In Unity, run Footwork > Check Physics Settings.");
            int count = setup["count"].Int;
            if (count < 0 || count > MostTrainees) throw setup["count"].Wrong($"must be from 0 to {MostTrainees}");
            int columns = (int)Math.Ceiling(Math.Sqrt(count));
            double spacingM = setup["spacing_m"].Number, middle = (columns - 1) / 2.0;
            for (int i = 0; i < count; i++)
            {
                Vec3 origin = new Vec3(i % columns - middle, 0, i / columns - middle) * spacingM;
                IPrivateWorld world = makeWorld(origin);
                try { Trainees.Add(new Trainee(plan, world, origin, setup, i)); }
                catch (FootworkException)
                {
                    world.Dispose();
                    throw;
                }
            }
        }
    }
}
