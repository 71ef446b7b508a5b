/** A browser opens a file that is dropped where nothing takes it, and the page is lost with all that was typed. */
export const carriesFiles = (event: { dataTransfer: DataTransfer | null }) =>
  Boolean(event.dataTransfer?.types.includes("Files"));

function refuse(event: DragEvent) {
  const isOnFileInput = event.target instanceof HTMLInputElement && event.target.type === "file";
  if (!carriesFiles(event) || event.defaultPrevented || isOnFileInput) return;
  event.preventDefault();
  event.dataTransfer!.dropEffect = "none";
}

addEventListener("dragover", refuse);
addEventListener("drop", refuse);
