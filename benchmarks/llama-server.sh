#!/usr/bin/env bash
# Audits a judge behind a real llama-server on loopback, with a tiny model: a test of the protocol, not of the model.
# With arguments, runs those in place of the audit, with the server's address in $JUDGE_URL.
# $MODEL names another model. It is served with 8-bit weights.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=$PWD/.tools
model=${MODEL:-HuggingFaceTB/SmolLM2-135M-Instruct}
files=$tools/${model##*/}
free_port() { .venv/bin/python -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'; }
wait_for() { for _ in $(seq 120); do curl -sf "$1" >/dev/null && return; sleep 0.5; done; echo "$1 did not answer" >&2; exit 1; }
trap 'jobs -p | xargs -r kill 2>/dev/null || true' EXIT

[ -x "$tools/env/bin/llama-server" ] || micromamba create -y -q -p "$tools/env" -c conda-forge llama.cpp ollama

if [ ! -f "$files.gguf" ]; then  # Ollama is used only to convert the model to GGUF
  .venv/bin/python -c 'import sys, huggingface_hub as hub
hub.snapshot_download(sys.argv[1], allow_patterns=["*.json", "*.safetensors"], local_dir=sys.argv[2])' "$model" "$files"
  echo "FROM $files" >"$tools/Modelfile"
  export OLLAMA_HOST=127.0.0.1:$(free_port) OLLAMA_MODELS=$tools/ollama OLLAMA_NO_CLOUD=1
  HOME=$tools "$tools/env/bin/ollama" serve >"$tools/ollama.log" 2>&1 &
  wait_for "http://$OLLAMA_HOST"
  "$tools/env/bin/ollama" create judge -f "$tools/Modelfile" 2>>"$tools/ollama.log"
  kill $!
  "$tools/env/bin/llama-quantize" "$(ls -S "$OLLAMA_MODELS"/blobs/* | head -n 1)" "$files.gguf" Q8_0 >>"$tools/ollama.log" 2>&1
  rm -r "$OLLAMA_MODELS"
fi

port=$(free_port)
"$tools/env/bin/llama-server" --offline --host 127.0.0.1 --port "$port" -m "$files.gguf" -c 8192 \
  --chat-template chatml >"$tools/llama-server.log" 2>&1 &
wait_for "http://127.0.0.1:$port/health"
export JUDGE_URL=http://127.0.0.1:$port/v1

if [ $# -gt 0 ]; then
  "$@"
else
  work=$(mktemp -d "$tools/test.XXXXXX")
  perturb=$PWD/.venv/bin/perturb
  judge="judge url=$JUDGE_URL model=$model"
  cd "$work"
  printf 'Source: {{context}}\nClaim: {{answer}}\nDoes the source support the claim? Reply Yes or No.' >prompt.txt
  # A grammar holds so small a model to the two words.
  echo '{"grammar": "root ::= \"Yes\" | \"No\""}' >extra.json
  own="$judge name=own prompt=prompt.txt extra=extra.json supported=Yes unsupported=No"
  "$perturb" try "$own" || [ $? -eq 1 ]  # Status 1 says that every answer was read, but that the model is a poor judge.
  "$perturb" run --data demo --kind numbers --n 3 --detector "$judge" --detector "$own"
  rm -r "$work"
fi
