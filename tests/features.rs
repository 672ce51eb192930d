//! Cargo unifies features, so refrast must turn on none that changes a user's copy of a crate.
#![cfg(feature = "std")]

#[test]
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
fn glam_keeps_its_vector_registers() {
    assert_eq!(align_of::<refrast::glam::Vec4>(), 16);
    assert_eq!(align_of::<refrast::glam::Mat4>(), 16);
}

#[test]
fn json_objects_keep_their_sorted_keys() {
    assert_eq!(serde_json::json!({ "b": 1, "a": 2 }).to_string(), r#"{"a":2,"b":1}"#);
}
