using System;

namespace Footwork.Core
{
    /// <summary>Bad input. The message names the cause and the way out.</summary>
    public sealed class FootworkException : Exception
    {
        public FootworkException(string message) : base(message) { }
    }
}
