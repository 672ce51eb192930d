//! QEMU's `virt` board, with the instructions of an ESP32-C3.

use riscv::register::minstret;
pub use riscv_rt::entry;

/// The counter runs from reset.
pub fn start_counting() {}

pub fn now() -> u32 {
    minstret::read() as u32
}

pub fn instructions_since(start: u32) -> u32 {
    now().wrapping_sub(start)
}
