//! Arm's MPS2 AN385 with a Cortex-M3, or a micro:bit with a Cortex-M0 and more memory.

use cortex_m::peripheral::{SYST, syst::SystClkSource};
pub use cortex_m_rt::entry;

/// The emulator runs one instruction a nanosecond, so this is 1,000 over the timer's megahertz.
const INSTRUCTIONS_PER_TWO_TICKS: u32 = if cfg!(target_has_atomic = "ptr") { 80 } else { 125 };
const TIMER_MASK: u32 = 0xff_ffff;

pub fn start_counting() {
    if let Some(cortex_m::Peripherals { SYST: mut timer, .. }) = cortex_m::Peripherals::take() {
        timer.set_clock_source(SystClkSource::Core);
        timer.set_reload(TIMER_MASK);
        timer.enable_counter();
    }
}

pub fn now() -> u32 {
    SYST::get_current()
}

pub fn instructions_since(start: u32) -> u32 {
    (start.wrapping_sub(now()) & TIMER_MASK) * INSTRUCTIONS_PER_TWO_TICKS / 2
}
