//! What a desktop's `main` and its C++ library provide: an allocator that says when it is full, and word of a panic.

use crate::platform;
use crate::world::ExitWhenFull;
use std::alloc::Layout;
use wasm_bindgen::prelude::*;

#[global_allocator]
static ALLOCATOR: ExitWhenFull = ExitWhenFull;

#[wasm_bindgen(start)]
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| platform::exit_with(format_args!("abtview has a fault: {panic}"))));
}

/// C++ frees a block without saying its size, so that is kept before it, in as many bytes as a block is aligned to.
const HEADER: usize = 16;

fn layout_for(size: usize) -> Layout {
    Layout::from_size_align(size.saturating_add(HEADER), HEADER).expect("meshoptimizer asks for no more than fits")
}

/// `operator new`, for meshoptimizer.
// SAFETY: the target has no C++ library, so nothing else has this name.
#[unsafe(export_name = "_Znwm")]
extern "C" fn new(size: usize) -> *mut u8 {
    // SAFETY: the layout is not empty and has room for the header, and the allocator never gives null.
    unsafe {
        let block = std::alloc::alloc(layout_for(size));
        block.cast::<usize>().write(size);
        block.add(HEADER)
    }
}

/// `operator delete`.
///
/// # Safety
/// `data` must be null, or be from [`new`] and not yet freed.
// SAFETY: as for `new`.
#[unsafe(export_name = "_ZdlPv")]
unsafe extern "C" fn delete(data: *mut u8) {
    if !data.is_null() {
        // SAFETY: `new` put the size in the header, so this is the block and the layout that it allocated.
        unsafe {
            let block = data.sub(HEADER);
            std::alloc::dealloc(block, layout_for(block.cast::<usize>().read()));
        }
    }
}
