//! The `parquet` crate links a codec's compressor with its decompressor. Brotli's would be an eighth of the
//! download, and the page never writes Brotli, so in the browser it is left out.

pub use brotli_decompressor::Decompressor;
#[cfg(not(target_arch = "wasm32"))]
pub use whole::CompressorWriter;

#[cfg(target_arch = "wasm32")]
pub struct CompressorWriter;

#[cfg(target_arch = "wasm32")]
impl CompressorWriter {
    pub fn new(_output: impl std::io::Write, _buffer_size: usize, _quality: u32, _window: u32) -> Self {
        CompressorWriter
    }
}

#[cfg(target_arch = "wasm32")]
impl std::io::Write for CompressorWriter {
    fn write(&mut self, _: &[u8]) -> std::io::Result<usize> {
        Err(std::io::ErrorKind::Unsupported.into())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
