//! Reads JSON lines, and counts by level those whose message matches a pattern.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::BufRead;

fn main() -> Result<(), Box<dyn Error>> {
    let pattern = regex::Regex::new(&std::env::args().nth(1).unwrap_or_default())?;
    let mut counts = BTreeMap::<String, u64>::new();
    for line in std::io::stdin().lock().lines() {
        let entry: serde_json::Value = serde_json::from_str(&line?)?;
        if pattern.is_match(entry["message"].as_str().unwrap_or_default()) {
            let level = entry["level"].as_str().unwrap_or("unknown");
            *counts.entry(level.to_owned()).or_default() += 1;
        }
    }
    println!("{}", serde_json::to_string_pretty(&counts)?);
    Ok(())
}
