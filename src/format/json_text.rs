//! JSON values as text for people to read.
//!
//! serde_json keeps keys in order only with a feature that would reorder the JSON of any program
//! that depends on refrast. So a value holds no order, and gets one here.

use serde_json::{Map, Value};

/// Keys that say what a thing is come first, and long lists last. The rest go by the alphabet.
const FIRST: [&str; 16] = [
    "$schema",
    "version",
    "description",
    "verdict",
    "kind",
    "name",
    "node",
    "into",
    "owner",
    "file",
    "size",
    "mesh",
    "material",
    "position",
    "rotation",
    "scale",
];
const LAST: [&str; 13] = [
    "textures",
    "sheets",
    "fonts",
    "states",
    "materials",
    "meshes",
    "models",
    "sprites",
    "instances",
    "stencil",
    "children",
    "steps",
    "calls",
];

/// An object's entries in the order for reading.
pub(crate) fn entries(object: &Map<String, Value>) -> Vec<(&String, &Value)> {
    let place = |list: &[&str], key: &str| list.iter().position(|&listed| listed == key);
    let mut entries = Vec::from_iter(object);
    entries.sort_by_key(|&(key, _)| {
        (place(&FIRST, key).unwrap_or(FIRST.len()), place(&LAST, key), key)
    });
    entries
}

/// The text of a file: indented, with whatever fits a line on one line.
#[cfg(feature = "cli")]
pub(crate) fn readable(value: &Value) -> String {
    laid_out(value, 0) + "\n"
}

#[cfg(feature = "cli")]
fn laid_out(value: &Value, depth: usize) -> String {
    const WIDTH: usize = 88;
    let inner = |value| laid_out(value, depth + 1);
    let (open, parts, close): (_, Vec<_>, _) = match value {
        Value::Array(items) => ("[", items.iter().map(inner).collect(), "]"),
        Value::Object(object) if !object.is_empty() => {
            let entry = |(key, value): (&String, _)| {
                format!("{}: {}", Value::from(key.as_str()), inner(value))
            };
            ("{ ", entries(object).into_iter().map(entry).collect(), " }")
        }
        _ => return value.to_string(),
    };
    let line = parts.join(", ");
    if depth > 0 && 2 * depth + line.len() <= WIDTH && !line.contains('\n') || parts.is_empty() {
        return format!("{open}{line}{close}");
    }
    let indent = "  ".repeat(depth);
    let lines = parts.join(&format!(",\n{indent}  "));
    format!("{}\n{indent}  {lines}\n{indent}{}", open.trim(), close.trim())
}

#[cfg(all(test, feature = "cli"))]
mod tests {
    use serde_json::json;

    #[test]
    fn what_a_thing_is_comes_first_and_its_lists_last() {
        let file = json!({
            "steps": [], "models": [{ "children": [], "color": 1, "name": "a" }], "camera": "auto",
            "version": 1,
        });
        let expected = r#"{
  "version": 1,
  "camera": "auto",
  "models": [{ "name": "a", "color": 1, "children": [] }],
  "steps": []
}
"#;
        assert_eq!(super::readable(&file), expected);
    }
}
