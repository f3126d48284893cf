"""NVIDIA's PhysX, set up as the Unity package sets up Unity's. See docs/physx.md."""
