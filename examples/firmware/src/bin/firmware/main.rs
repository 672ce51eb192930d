//! The firmware, for Arm's MPS2 AN385 board: a Cortex-M3, which has no floating point.

#![no_std]
#![no_main]

use cortex_m::peripheral::{SYST, syst::SystClkSource};
use cortex_m_rt::entry;
use cortex_m_semihosting::{debug, hprintln};
use embedded_alloc::LlffHeap;
use panic_semihosting as _;
use refrast_firmware::{Demo, FRAMES, Fallible};

const HEAP_BYTES: usize = 192 * 1024;
/// The emulator runs one instruction a nanosecond, and the timer ticks at 25 MHz.
const INSTRUCTIONS_PER_TICK: u32 = 40;
const TIMER_MASK: u32 = 0xff_ffff;

#[global_allocator]
static HEAP: LlffHeap = LlffHeap::empty();

#[entry]
fn main() -> ! {
    // SAFETY: this is the one call, and nothing has allocated yet.
    unsafe {
        embedded_alloc::init!(HEAP, HEAP_BYTES);
    }
    let outcome = run().inspect_err(|error| hprintln!("error: {}", error));
    debug::exit(if outcome.is_ok() { debug::EXIT_SUCCESS } else { debug::EXIT_FAILURE });
    loop {
        cortex_m::asm::wfi();
    }
}

fn run() -> Fallible<()> {
    let mut timer = cortex_m::Peripherals::take().ok_or("the timer is taken")?.SYST;
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload(TIMER_MASK);
    timer.enable_counter();

    let mut demo = Demo::new()?;
    hprintln!("scene: {} bytes of heap", HEAP.used());
    for frame in 0..FRAMES {
        let start = SYST::get_current();
        let shown = demo.show(frame)?;
        let ticks = start.wrapping_sub(SYST::get_current()) & TIMER_MASK;
        hprintln!("frame {}: {}", frame, shown);
        hprintln!(
            "  {} instructions, {} bytes of heap",
            ticks * INSTRUCTIONS_PER_TICK,
            HEAP.used()
        );
    }
    Ok(())
}
