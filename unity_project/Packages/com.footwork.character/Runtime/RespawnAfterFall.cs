using UnityEngine;

namespace Footwork
{
    /// <summary>Stands a fallen character up again, where it lies.</summary>
    [AddComponentMenu("Footwork/Respawn After Fall"), RequireComponent(typeof(FootworkCharacter))]
    public sealed class RespawnAfterFall : MonoBehaviour
    {
        [Tooltip("How long it lies there first, in seconds.")]
        public float afterS = 2;

        FootworkCharacter character;
        float fallenS;

        void Start() => character = GetComponent<FootworkCharacter>();

        void Update()
        {
            fallenS = character.HasFallen ? fallenS + Time.deltaTime : 0;
            if (fallenS > afterS) character.Respawn(transform.position, transform.eulerAngles.y);
        }
    }
}
