//! Asking for memory before a library does, because an allocation that fails there ends the program.

/// Less than this is not asked about: a process that lacks it is lost anyway.
const ALWAYS_FREE: u64 = 32 << 20;

/// Whether `bytes` more can be allocated now. They are only reserved, never touched, so asking costs nothing.
pub(super) fn has_room(bytes: u64) -> bool {
    let reserve = |bytes| {
        let mut block = Vec::<u8>::new();
        let is_reserved = block.try_reserve_exact(bytes).is_ok();
        // The optimiser may remove an allocation that is never used, and assume that it succeeded.
        std::hint::black_box(&block);
        is_reserved
    };
    bytes <= ALWAYS_FREE || usize::try_from(bytes).is_ok_and(reserve)
}
