//! The firmware's frames on the host.

fn main() -> Result<(), String> {
    let shown = refrast_firmware::run(|frame, demo| {
        demo.show(frame).map(|shown| println!("frame {frame}: {shown}"))
    });
    shown.map_err(|error| error.to_string())
}
