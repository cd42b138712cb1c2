//! How some types cross between workers, for serde's `with`.

pub mod bytes {
    use bytes::Bytes;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytes)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Bytes, D::Error> {
        <&[u8]>::deserialize(deserializer).map(Bytes::copy_from_slice)
    }
}

/// Numbers of variable length would take as long to send as to decode from Parquet.
pub mod numbers {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(numbers: &[i64], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(Vec::from_iter(numbers.iter().map(|number| number.to_le_bytes())).as_flattened())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<i64>, D::Error> {
        Ok(<&[u8]>::deserialize(deserializer)?.as_chunks().0.iter().map(|bytes| i64::from_le_bytes(*bytes)).collect())
    }
}

/// The same for row numbers and ranks.
pub mod codes {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(codes: &[u32], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(Vec::from_iter(codes.iter().map(|code| code.to_le_bytes())).as_flattened())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u32>, D::Error> {
        Ok(<&[u8]>::deserialize(deserializer)?.as_chunks().0.iter().map(|bytes| u32::from_le_bytes(*bytes)).collect())
    }
}

/// As its region, or else as its fixed offset.
pub mod zone {
    use jiff::Timestamp;
    use jiff::tz::{Offset, TimeZone};
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

    pub fn serialize<S: Serializer>(zone: &TimeZone, serializer: S) -> Result<S::Ok, S::Error> {
        (zone.iana_name(), zone.to_offset(Timestamp::UNIX_EPOCH).seconds()).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<TimeZone, D::Error> {
        let (region, seconds) = <(Option<&str>, i32)>::deserialize(deserializer)?;
        let zone = region.map_or_else(|| Offset::from_seconds(seconds).map(TimeZone::fixed), TimeZone::get);
        zone.map_err(|_| de::Error::custom("no time zone"))
    }
}
