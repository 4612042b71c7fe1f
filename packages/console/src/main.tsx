import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { followSignInLinks } from "./api/credentials.ts";
import { queries } from "./api/queries.ts";
import { App } from "./app.tsx";
import { applyTheme, savedTheme } from "./shell/theme.ts";
import "./styles/index.css";

applyTheme(savedTheme());
await followSignInLinks();

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queries}>
      <App />
    </QueryClientProvider>
  </StrictMode>,
);
