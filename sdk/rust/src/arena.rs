//! The allocator of a component. An instance lives for one call, and most calls need little memory.
//!
//! They take it in turn from a block that the instance starts with. To grow the memory instead would cost a system
//! call that stalls every core. What does not fit goes to the usual allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const BYTES: usize = 3 << 20;

struct Arena {
    block: UnsafeCell<MaybeUninit<[u8; BYTES]>>,
    used: AtomicUsize,
}

// SAFETY: a component has one thread.
unsafe impl Sync for Arena {}

#[global_allocator]
static ARENA: Arena = Arena { block: UnsafeCell::new(MaybeUninit::uninit()), used: AtomicUsize::new(0) };

impl Arena {
    fn offset_of(&self, pointer: *mut u8) -> Option<usize> {
        pointer.addr().checked_sub(self.block.get().addr()).filter(|offset| *offset < BYTES)
    }
}

// SAFETY: each allocation is an aligned part of the block that lies past all that are in use, or comes from `System`,
// to which it also returns.
unsafe impl GlobalAlloc for Arena {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let base = self.block.get().cast::<u8>();
        let start = (base.addr() + self.used.load(Relaxed)).next_multiple_of(layout.align()) - base.addr();
        if layout.size() > BYTES.saturating_sub(start) {
            // SAFETY: the caller's promise is the one that this asks for.
            return unsafe { System.alloc(layout) };
        }
        self.used.store(start + layout.size(), Relaxed);
        base.wrapping_add(start)
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        match self.offset_of(pointer) {
            Some(start) if start + layout.size() == self.used.load(Relaxed) => {
                self.used.store(start, Relaxed)
            }
            Some(_) => {}
            // SAFETY: what is outside the block came from there.
            None => unsafe { System.dealloc(pointer, layout) },
        }
    }
}
