//! Zip archives, written by hand so that each writer's habits can be had.

use std::io::Write;

use bytes::Bytes;
use flate2::Compression;
use flate2::write::DeflateEncoder;

#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub deflates: bool,
    /// Every size and offset goes in the 64-bit fields.
    pub is_zip64: bool,
}

pub fn zip(files: &[(impl AsRef<[u8]>, Bytes)], style: Style) -> Bytes {
    let (mut archive, mut directory) = (Vec::new(), Vec::new());
    let put = |out: &mut Vec<u8>, fields: &[(usize, usize)]| {
        fields.iter().for_each(|(width, value)| out.extend(&(*value as u64).to_le_bytes()[..*width]));
    };
    let narrow = |value: usize| if style.is_zip64 { u32::MAX as usize } else { value };
    for (name, bytes) in files {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(bytes).unwrap();
        let (name, data) = (name.as_ref(), if style.deflates { encoder.finish().unwrap() } else { bytes.to_vec() });
        let mut extra = Vec::new();
        if style.is_zip64 {
            put(&mut extra, &[(2, 1), (2, 24), (8, bytes.len()), (8, data.len()), (8, archive.len())]);
        }
        let (method, checksum) = (if style.deflates { 8 } else { 0 }, crc32fast::hash(bytes) as usize);
        let shared = [
            (2, 45),
            (2, 0),
            (2, method),
            (4, 0x5D99_0000),
            (4, checksum),
            (4, narrow(data.len())),
            (4, narrow(bytes.len())),
            (2, name.len()),
            (2, extra.len()),
        ];
        put(
            &mut directory,
            &[&[(4, 0x0201_4B50), (2, 45)], &shared[..], &[(6, 0), (4, 0), (4, narrow(archive.len()))]].concat(),
        );
        directory.extend([name, &extra].concat());
        put(&mut archive, &[&[(4, 0x0403_4B50)], &shared[..]].concat());
        archive.extend([name, &extra, &data].concat());
    }
    let (start, count, length) = (archive.len(), files.len(), directory.len());
    archive.extend(directory);
    if style.is_zip64 {
        put(
            &mut archive,
            &[(4, 0x0606_4B50), (8, 44), (2, 45), (2, 45), (8, 0), (8, count), (8, count), (8, length), (8, start)],
        );
        put(&mut archive, &[(4, 0x0706_4B50), (4, 0), (8, start + length), (4, 1)]);
    }
    put(
        &mut archive,
        &[
            (4, 0x0605_4B50),
            (4, 0),
            (2, narrow(count)),
            (2, narrow(count)),
            (4, narrow(length)),
            (4, narrow(start)),
            (2, 0),
        ],
    );
    archive.into()
}
