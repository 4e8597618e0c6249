//! protect-mcp's export for auditors, which lists keys beside its Acta receipts.

use std::collections::HashMap;

use serde_json::value::RawValue;

use crate::file::File;
use crate::json::{self, Json};
use crate::key::Keyring;

/// `members` are those of the file's object that hold no receipts.
pub fn listed_keys(members: &[String], read: impl FnOnce() -> Option<File>) -> Option<Keyring> {
    let file = members.iter().any(|name| name == "verification").then(read)??;
    let members: HashMap<String, &RawValue> = serde_json::from_str(file.text().ok()?).ok()?;
    let member = |name| json::parse(members.get(name)?.get()).ok();
    member("format").filter(|format| format.as_str() == Some("scopeblind:audit-bundle"))?;
    let set = Json::object([("keys", member("verification")?.get("signing_keys")?.clone())]);
    Keyring::read([&File::new(file.name(), json::stringify(&set))]).ok()
}
