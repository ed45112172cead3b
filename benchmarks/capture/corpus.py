"""Writes made-up Claude Code and Codex sessions with the shape of long working sessions.

Files have a median of 0.9 MB. Tool results are about 60% of the bytes, progress lines 20%, the
assistant 18% and prompts 1%, and `zstd -3` leaves about 11%.
"""

import itertools
import json
import random
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

SYLLABLES = [a + b for a in "bcdfghklmnprstvw" for b in ("a", "e", "i", "o", "u", "er", "in", "or")]
CODE_FORMS = [
    "    {0}_{1} = self.{2}({3})",
    "def {0}_{1}(self, {2}: str) -> None:",
    '        raise ValueError("{0} {1} {2}")',
    "    if {0} is not None and {1}.{2}:",
    "        return {0}.{1}[{2}]",
    "    # {0} {1} {2} {3}",
    "",
]
USAGE_KEYS = ("input_tokens", "output_tokens", "cache_write_tokens", "cache_read_tokens")


@dataclass
class Corpus:
    files: list[Path] = field(default_factory=list)
    size: int = 0
    totals: dict[str, int] = field(default_factory=lambda: dict.fromkeys(USAGE_KEYS, 0))


class Language:
    """Words by Zipf's law, and lines of code made of them, already escaped for JSON."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.words = ["".join(rng.choices(SYLLABLES, k=rng.randint(1, 3))) for _ in range(12_000)]
        self.weights = list(itertools.accumulate(1 / (n + 3) for n in range(len(self.words))))
        self.code = [
            json.dumps(rng.choice(CODE_FORMS).format(*self.pick(4)))[1:-1] for _ in range(40_000)
        ]
        self.sentences = [" ".join(self.pick(rng.randint(6, 18))) + "." for _ in range(20_000)]

    def pick(self, count: int) -> list[str]:
        return self.rng.choices(self.words, cum_weights=self.weights, k=count)

    def prose(self, sentences: int) -> str:
        return " ".join(self.rng.choices(self.sentences, k=sentences))


class Session:
    """Yields whole turns. The subclasses differ only in how they spell them."""

    def __init__(self, language: Language, corpus: Corpus, folder: str, start: float) -> None:
        self.language, self.rng, self.totals = language, language.rng, corpus.totals
        self.folder, self.now = folder, start
        self.id = self.uuid()
        self.paths = [f"{folder}/src/{'_'.join(language.pick(2))}.py" for _ in range(12)]
        self.reading = 0

    def uuid(self) -> str:
        return str(uuid.UUID(int=self.rng.getrandbits(128), version=4))

    def stamp(self) -> str:
        self.now += self.rng.random() * 3
        seconds = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(self.now))
        return f"{seconds}.{int(self.now % 1 * 1000):03}Z"

    def code(self) -> str:
        """Agents mostly read again what they have read before."""
        if self.rng.random() < 0.45:
            self.reading = self.rng.randrange(len(self.language.code) - 16_000)
        start = self.reading + self.rng.randrange(60)
        count = min(int(self.rng.lognormvariate(3.9, 1.35)) + 1, 15_000)
        return "\\n".join(self.language.code[start : start + count])

    def tokens(self) -> list[int]:
        counts = [self.rng.randrange(1, limit) for limit in (50, 900, 4_000, 150_000)]
        for key, count in zip(USAGE_KEYS, counts, strict=True):
            self.totals[key] += count
        return counts

    def path(self, home: Path) -> Path:
        raise NotImplementedError

    def turns(self) -> Iterator[str]:
        raise NotImplementedError


class ClaudeSession(Session):
    parent = ""

    def path(self, home: Path) -> Path:
        slug = "".join(c if c.isalnum() else "-" for c in self.folder)
        return home / ".claude/projects" / slug / f"{self.id}.jsonl"

    def line(self, kind: str, body: str) -> str:
        parent, self.parent = self.parent, self.uuid()
        return (
            f'{{"parentUuid":"{parent}","isSidechain":false,"userType":"external",'
            f'"cwd":"{self.folder}","sessionId":"{self.id}","version":"2.1.358",'
            f'"gitBranch":"main","type":"{kind}",{body},"uuid":"{self.parent}",'
            f'"timestamp":"{self.stamp()}"}}\n'
        )

    def response(self, reason: str, *blocks: str) -> str:
        fresh, output, written, read = self.tokens()
        name = f"{self.rng.getrandbits(96):024x}"
        return "".join(
            self.line(
                "assistant",
                f'"message":{{"model":"claude-opus-4-8","id":"msg_{name}","type":"message",'
                f'"role":"assistant","content":[{block}],"stop_reason":"{reason}","usage":{{'
                f'"input_tokens":{fresh},"cache_creation_input_tokens":{written},'
                f'"cache_read_input_tokens":{read},"output_tokens":{output},'
                f'"cache_creation":{{"ephemeral_5m_input_tokens":0,'
                f'"ephemeral_1h_input_tokens":{written}}},"service_tier":"standard"}}}},'
                f'"requestId":"req_{name}"',
            )
            for block in blocks
        )

    def text(self, sentences: int) -> str:
        return f'{{"type":"text","text":"{self.language.prose(sentences)}"}}'

    def tool(self) -> str:
        call, path = f"toolu_{self.rng.getrandbits(96):024x}", self.rng.choice(self.paths)
        name = self.rng.choice(["Read", "Read", "Bash", "Edit"])
        given = f'"command":"pytest {path}"' if name == "Bash" else f'"file_path":"{path}"'
        if name == "Edit":
            given += f',"new_string":"{self.code()[:1500].rpartition("\\n")[0]}"'
        use = f'{{"type":"tool_use","id":"{call}","name":"{name}","input":{{{given}}}}}'
        output = self.code()
        lines = self.response("tool_use", self.text(1), use)
        for _ in range(self.rng.randint(2, 6)):
            shown = output[:400].rpartition("\\n")[0]
            data = f'"data":{{"type":"bash_progress","output":"{shown}"}},"toolUseID":"{call}"'
            lines += self.line("progress", data)
        return lines + self.line(
            "user",
            f'"message":{{"role":"user","content":[{{"tool_use_id":"{call}","type":"tool_result",'
            f'"content":"{output}"}}]}},"toolUseResult":{{"stdout":"{output}"}}',
        )

    def turns(self) -> Iterator[str]:
        while True:
            prompt = self.language.prose(self.rng.randint(1, 20))
            yield "".join(
                [
                    self.line("user", f'"message":{{"role":"user","content":"{prompt}"}}'),
                    *(self.tool() for _ in range(self.rng.randint(1, 14))),
                    self.response("end_turn", self.text(self.rng.randint(2, 14))),
                ]
            )


class CodexSession(Session):
    def path(self, home: Path) -> Path:
        name = time.strftime("%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S", time.gmtime(self.now))
        return home / f".codex/sessions/{name}-{self.id}.jsonl"

    def line(self, kind: str, payload: str) -> str:
        return f'{{"timestamp":"{self.stamp()}","type":"{kind}","payload":{{{payload}}}}}\n'

    def event(self, kind: str, rest: str) -> str:
        return self.line("event_msg", f'"type":"{kind}",{rest}')

    def count(self) -> str:
        fresh, output, written, read = self.tokens()
        usage = (
            f'{{"input_tokens":{fresh + written + read},"cached_input_tokens":{read},'
            f'"cache_write_input_tokens":{written},"output_tokens":{output}}}'
        )
        response = f'"response_id":"resp_{self.rng.getrandbits(96):024x}","usage":{usage}'
        return self.line("token_usage_record", response)

    def tool(self) -> str:
        call, path = (
            f'"call_id":"call_{self.rng.getrandbits(96):024x}"',
            self.rng.choice(self.paths),
        )
        arguments, output = json.dumps(json.dumps({"cmd": f"cat {path}"})), self.code()
        item = (
            f'"type":"CommandExecution","command":["cat","{path}"],"aggregated_output":"{output}"'
        )
        if self.rng.random() < 0.25:
            item = f'"type":"FileChange","changes":{{"{path}":{{"type":"update"}}}}'
        use = f'"type":"function_call","name":"exec_command","arguments":{arguments},{call}'
        return (
            self.line("response_item", use)
            + self.count()
            + self.event("item_completed", f'"item":{{{item},"status":"completed"}}')
            + self.line(
                "response_item", f'"type":"function_call_output",{call},"output":"{output}"'
            )
        )

    def turns(self) -> Iterator[str]:
        yield self.line("session_meta", f'"id":"{self.id}","cwd":"{self.folder}","source":"cli"')
        while True:
            turn = f'"turn_id":"{self.uuid()}"'
            prompt = f'[{{"type":"text","text":"{self.language.prose(self.rng.randint(1, 20))}"}}]'
            answer = self.language.prose(self.rng.randint(2, 14))
            yield "".join(
                [
                    self.event("task_started", turn),
                    self.line("turn_context", f'"cwd":"{self.folder}","model":"gpt-5.5"'),
                    self.event(
                        "item_completed", f'"item":{{"type":"UserMessage","content":{prompt}}}'
                    ),
                    *(self.tool() for _ in range(self.rng.randint(1, 20))),
                    self.count(),
                    self.event("task_complete", f'{turn},"last_agent_message":"{answer}"'),
                ]
            )


def write_corpus(home: Path, total_bytes: int, seed: int = 1, file_bytes: int = 0) -> Corpus:
    """Fills .claude and .codex in `home`. With `file_bytes`, every session has about that size."""
    rng = random.Random(seed)
    language, corpus = Language(rng), Corpus()
    folders = [f"/home/dev/{name}" for name in language.pick(12)]
    while corpus.size < total_bytes:
        kind = CodexSession if len(corpus.files) % 8 == 7 else ClaudeSession
        start = time.time() - rng.uniform(2, 60) * 86_400
        session = kind(language, corpus, rng.choice(folders), start)
        path = session.path(home)
        path.parent.mkdir(parents=True, exist_ok=True)
        wanted = file_bytes or min(rng.lognormvariate(13.6, 1.05), 4e6)
        with path.open("wb") as file:
            for turn in session.turns():
                corpus.size += file.write(turn.encode())
                if file.tell() >= wanted:
                    break
        corpus.files.append(path)
    return corpus
