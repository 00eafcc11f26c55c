//! Which vector instructions are used.

pub(super) use fearless_simd::Level as SimdLevel;

/// The best vector instructions of this processor, or only those that every processor has.
pub(crate) fn simd_level(detect: bool) -> SimdLevel {
    if detect { SimdLevel::new() } else { SimdLevel::baseline() }
}
