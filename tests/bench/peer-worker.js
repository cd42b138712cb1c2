// The peers that run in a browser. It is sent a library's address, or none for the reads alone, and then the files.

/** @param {File} file */
const asBuffer = (file) => ({
  byteLength: file.size,
  slice: (/** @type {number} */ start, /** @type {number} */ end) => file.slice(start, end).arrayBuffer(),
});

/** @type {any} */
let hyparquet;

self.onmessage = async (
  /** @type {MessageEvent<{ library?: string, files?: File[] }>} */ { data: { library, files } },
) => {
  if (library) hyparquet = await import(library);
  const lane = async () => {
    while (files?.length) {
      if (hyparquet) await hyparquet.parquetMetadataAsync(asBuffer(/** @type {File} */ (files.pop())));
      else await new Blob(files.splice(-250)).arrayBuffer();
    }
  };
  await Promise.all(Array.from({ length: hyparquet ? 32 : 4 }, lane));
  postMessage(null);
};
