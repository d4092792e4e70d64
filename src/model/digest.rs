//! Digests of JSON.

use std::fmt;

use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_64_with_seed};

/// A digest of a value's JSON as this crate writes it. Checkpoints and studies keep these to know their inputs again,
/// so a new field of such a value must be left out of its JSON while it has its default.
pub fn fingerprint(value: &impl Serialize) -> String {
    let mut hasher = std::io::BufWriter::new(Xxh3::new());
    serde_json::to_writer(&mut hasher, value).expect("hashing cannot fail");
    hexadecimal(hasher.into_inner().map_or(0, |hasher| hasher.digest()))
}

/// What [`fingerprint`] gives for the value that was written as this text.
pub fn fingerprint_of_text(json: &str) -> String {
    hexadecimal(xxh3_64(json.as_bytes()))
}

/// A digest of what some JSON says. Spacing, the order of keys, escapes and the spelling of numbers do not change it.
pub fn checksum(json: &[u8]) -> serde_json::Result<String> {
    serde_json::from_slice(json).map(|Meaning(digest)| hexadecimal(digest))
}

fn hexadecimal(digest: u64) -> String {
    format!("{digest:016x}")
}

/// The digest of one value. It is found as the value is read, so it takes no memory.
struct Meaning(u64);

/// Keeps values of different kinds apart.
enum Kind {
    Null,
    Truth,
    Whole,
    Real,
    Text,
    List,
    Object,
}

fn mixed(digest: u64, more: u64) -> u64 {
    xxh3_64_with_seed(&more.to_le_bytes(), digest)
}

impl Meaning {
    fn of<E>(kind: Kind, bytes: &[u8]) -> Result<Meaning, E> {
        Ok(Meaning(xxh3_64_with_seed(bytes, kind as u64)))
    }
}

impl<'de> Deserialize<'de> for Meaning {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Meaning, D::Error> {
        json.deserialize_any(Meaning(0))
    }
}

impl<'de> Visitor<'de> for Meaning {
    type Value = Meaning;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Meaning, E> {
        Meaning::of(Kind::Null, &[])
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Meaning, E> {
        Meaning::of(Kind::Truth, &[truth.into()])
    }

    fn visit_u64<E>(self, whole: u64) -> Result<Meaning, E> {
        Meaning::of(Kind::Whole, &i128::from(whole).to_le_bytes())
    }

    fn visit_i64<E>(self, whole: i64) -> Result<Meaning, E> {
        Meaning::of(Kind::Whole, &i128::from(whole).to_le_bytes())
    }

    fn visit_f64<E>(self, real: f64) -> Result<Meaning, E> {
        let whole = real as i64;
        if whole as f64 == real && whole != i64::MAX {
            return Meaning::of(Kind::Whole, &i128::from(whole).to_le_bytes());
        }
        Meaning::of(Kind::Real, &real.to_le_bytes())
    }

    fn visit_str<E>(self, text: &str) -> Result<Meaning, E> {
        Meaning::of(Kind::Text, text.as_bytes())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Meaning, A::Error> {
        let mut digest = 0;
        while let Some(Meaning(item)) = items.next_element()? {
            digest = mixed(digest, item);
        }
        Meaning::of(Kind::List, &digest.to_le_bytes())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Meaning, A::Error> {
        // A sum has no order.
        let mut digest = 0u64;
        while let Some((Meaning(key), Meaning(value))) = entries.next_entry()? {
            digest = digest.wrapping_add(mixed(key, value));
        }
        Meaning::of(Kind::Object, &digest.to_le_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spelling_does_not_count_and_everything_else_does() {
        let of = |json: &str| checksum(json.as_bytes()).unwrap();
        let plain = r#"{"a":[1.0,0.25,null],"é":{"b":2,"c":-0.0}}"#;
        assert_eq!(of(plain), of(r#"{ "\u00e9": {"c": 0, "b": 2e0}, "a": [1, 2.5e-1, null] }"#));
        for (old, new) in
            [("1.0,0.25", "0.25,1.0"), ("0.25", "0.26"), ("null", "0"), (":2", ":\"2\""), ("2,\"c\":-0.0", "0,\"c\":2")]
        {
            assert_ne!(of(plain), of(&plain.replace(old, new)), "{new}");
        }
    }
}
