/**
 * A browser's File only points at the disk. Once the file changes there, Chrome fails its upload as if the connection
 * were lost, and Firefox sends the new bytes. So whatever is sent is a copy in memory, made when it was chosen.
 */
export async function copyOf(file: File, maxBytes: number) {
  // The server would refuse it before reading it, which a browser also reports as a lost connection.
  if (file.size > maxBytes) throw new Error(`${file.name} is larger than ${maxBytes / 1e6} MB, which is the limit.`);
  try {
    return new File([await file.arrayBuffer()], file.name, { type: file.type });
  } catch (cause) {
    const why = "It may have been changed or moved since it was chosen, or be a folder.";
    throw new Error(`${file.name} cannot be read. ${why} Choose it again.`, { cause });
  }
}
