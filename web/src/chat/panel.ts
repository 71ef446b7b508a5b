/** What Ask holds in this tab. It lies in the tab's storage, which outlasts a reload and is emptied with the sign-in. */
import type { Schemas } from "../api/client";
import { store } from "../ui/store";

export const isOpen = store(false);
export const currentRun = store<string | undefined>(undefined);
/** What a page has asked for, until the conversation is ready to send it. */
export const requestToSend = store<Schemas["RunRequest"] | undefined>(undefined);
