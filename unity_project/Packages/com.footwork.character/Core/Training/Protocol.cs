using System;
using System.IO;
using System.Text;

namespace Footwork.Core
{
    internal enum MessageKind
    {
        Hello = 1, Setup = 2, Place = 3, Vary = 4, Markers = 5, Problem = 6, PlaceBall = 7, PlaceHoop = 8,
    }

    /// <summary>The side channel's bytes. See docs/editor-protocol.md.</summary>
    public static class Protocol
    {
        public const int Version = 1;
        public const string PackageVersion = "0.1.0";
        public static readonly Guid ChannelId = new Guid("6f0a7c52-3b1e-4d8a-9c47-f007b0a4e1d5");

        internal static byte[] Hello() =>
            WithText(MessageKind.Hello,
                $"{{\"protocol\":{Version},\"engine\":\"unity\",\"package_version\":\"{PackageVersion}\"," +
                "\"features\":[\"ball\",\"hoop\",\"football\"]}");

        internal static byte[] Problem(string message) =>
            WithText(MessageKind.Problem, $"{{\"message\":{Json.Quote(message)}}}");

        internal static MessageKind KindOf(byte[] message) =>
            message.Length >= 4
                ? (MessageKind)new BinaryReader(new MemoryStream(message)).ReadInt32()
                : throw new FootworkException("A message from the trainer was cut off before its kind.");

        internal static Json JsonOf(byte[] message) =>
            Json.Parse(Encoding.UTF8.GetString(message, 4, message.Length - 4), "The trainer's setup");

        /// <summary>The rows of a message that places, varies or marks: a character, and `width` numbers.</summary>
        internal static (int Index, double[] Values)[] RowsOf(byte[] message, int width, int characterCount)
        {
            using var reader = new BinaryReader(new MemoryStream(message));
            var kind = (MessageKind)reader.ReadInt32();
            int count = message.Length >= 8 ? reader.ReadInt32() : 0;
            long wanted = 8 + 4L * count * (1 + width);
            if (message.Length != wanted)
                throw new FootworkException(
                    $"The trainer's {kind} message has {message.Length} bytes, but its {count} rows take {wanted}.");
            var rows = new (int, double[])[count];
            for (int row = 0; row < count; row++)
            {
                int index = reader.ReadInt32();
                if (index < 0 || index >= characterCount)
                    throw new FootworkException(
                        $"The trainer's {kind} message names character {index}, but there are {characterCount}.");
                var values = new double[width];
                for (int i = 0; i < width; i++) values[i] = reader.ReadSingle();
                rows[row] = (index, values);
            }
            return rows;
        }

        static byte[] WithText(MessageKind kind, string text)
        {
            var bytes = new MemoryStream();
            using var writer = new BinaryWriter(bytes);
            writer.Write((int)kind);
            writer.Write(Encoding.UTF8.GetBytes(text));
            return bytes.ToArray();
        }
    }
}
