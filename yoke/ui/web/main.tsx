import { options, render } from "preact";
import { acceptKey } from "./api";
import { App, applyTheme } from "./app";
import "./style/theme.css";
import "./style/parts.css";
import "./style/pages.css";

// Effects fetch data, which should not wait for a frame to be painted.
options.requestAnimationFrame = (run) => setTimeout(run);

applyTheme();
await acceptKey();
render(<App />, document.body);
