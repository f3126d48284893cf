using System.Runtime.CompilerServices;

[assembly: InternalsVisibleTo("Footwork.Training")]
[assembly: InternalsVisibleTo("Footwork.Editor")]
