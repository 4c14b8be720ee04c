//! A plan's tree, in forms that are easy to compare.

use serde_json::Value;

use super::items;

/// Every node of a tree, each before its children.
pub fn nodes(node: &Value) -> Vec<&Value> {
    let named = items(&node["properties"]).iter().map(|property| &property["node"]);
    let entries = items(&node["entries"]).iter().flat_map(|entry| [&entry["key"], &entry["value"]]);
    let children = named.chain(entries).chain(items(&node["prefix"])).chain([&node["item"], &node["selector"]]);
    let children = children.chain(items(&node["variants"])).filter(|child| !child.is_null());
    [node].into_iter().chain(children.flat_map(nodes)).collect()
}

/// The tree on one line: `{a: X, b?: X, *: X}`, `[X, X...]`, `(X | X)`, `=1`, and `^2` for a
/// reference to the node two levels up.
pub fn outline(plan: &Value) -> String {
    sketch(plan, &plan["tree"], &[])
}

fn sketch(plan: &Value, node: &Value, ancestors: &[&Value]) -> String {
    let line = [&[&node["pointer"]], ancestors].concat();
    let inner = |child: &Value| sketch(plan, child, &line);
    let all = |member: &str| items(&node[member]).iter();
    let text = match node["kind"].as_str().unwrap() {
        "field" => leaf(&plan["fields"][node["field"].as_u64().unwrap() as usize]),
        "const" => format!("={}", node["value"]),
        "ref" => format!("^{}", line.iter().position(|pointer| **pointer == node["target"]).unwrap()),
        "union" => {
            let mut variants: Vec<_> = all("variants").map(inner).collect();
            variants.sort();
            format!("({})", variants.join(" | "))
        }
        "array" => {
            let rest = Some(&node["item"]).filter(|item| !item.is_null()).map(|item| inner(item) + "...");
            format!("[{}]", all("prefix").map(inner).chain(rest).collect::<Vec<_>>().join(", "))
        }
        _ => {
            let named = all("properties").map(|property| {
                let mark = if property["node"]["required"] == true { "" } else { "?" };
                format!("{}{mark}: {}", property["name"].as_str().unwrap(), inner(&property["node"]))
            });
            let others = all("entries").map(|entry| format!("*: {}", inner(&entry["value"])));
            format!("{{{}}}", named.chain(others).collect::<Vec<_>>().join(", "))
        }
    };
    if node["nullable"] == true { text + " or null" } else { text }
}

fn leaf(field: &Value) -> String {
    let format = field["format"].as_str().filter(|_| field["type"] == "string");
    let mut words: Vec<_> =
        [field["mode"].as_str(), field["type"].as_str(), format].into_iter().flatten().map(str::to_owned).collect();
    if let Some(outcomes) = field.get("options").or(field.get("levels")).or(field["constraints"].get("enum")) {
        words.push(format!("[{}]", items(outcomes).iter().map(Value::to_string).collect::<Vec<_>>().join(", ")));
    }
    words.join(" ")
}
