//! The most that a level may ask for. Each is well above real use, and is refused as soon as it is passed.

/// Bytes in a line of an OBJ or MTL file, with its continuations.
pub const LINE_BYTES: usize = 16 << 20;
/// Corners in one polygon.
pub const POLYGON_CORNERS: usize = 1 << 16;
/// Triangles in a level.
pub const TRIANGLES: usize = 200_000_000;
/// Pixels in one image: 16,384 × 16,384.
pub const IMAGE_PIXELS: u64 = 1 << 28;
/// Bytes in a scene file.
pub const SCENE_BYTES: usize = 32 << 20;
/// Lights in a scene file or a glTF file.
pub const LIGHTS: usize = 1 << 15;
