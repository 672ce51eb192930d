//! The firmware, for emulated boards with no floating point: a Cortex-M3, and a Cortex-M0 and an
//! RV32IMC, which have no atomics either.

#![no_std]
#![no_main]

#[cfg_attr(target_arch = "arm", path = "arm.rs")]
#[cfg_attr(target_arch = "riscv32", path = "riscv.rs")]
mod board;

use embedded_alloc::LlffHeap;
use refrast_firmware::run;
use semihosting::{println, process::exit};

/// An allocation that does not fit in it ends the run.
const HEAP_BYTES: usize = 48 * 1024;

#[global_allocator]
static HEAP: LlffHeap = LlffHeap::empty();

#[board::entry]
fn main() -> ! {
    // SAFETY: this is the one call, and nothing has allocated yet.
    unsafe {
        embedded_alloc::init!(HEAP, HEAP_BYTES);
    }
    board::start_counting();
    let outcome = run(|frame, demo| {
        let start = board::now();
        let shown = demo.show(frame)?;
        let instructions = board::instructions_since(start);
        println!("frame {frame}: {shown}");
        println!("  {instructions} instructions, {} bytes of heap", HEAP.used());
        Ok(())
    });
    exit(outcome.inspect_err(|error| println!("error: {error}")).is_err().into())
}

/// Leaving the message unread lets the linker drop every message and source location.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    println!("panic, or out of heap");
    exit(2)
}
