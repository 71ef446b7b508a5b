import { Chat } from "./Chat";

export { ConversationList } from "../chat/ConversationList";

export const Conversations = () => <Chat onEarlier />;
