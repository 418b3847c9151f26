"""A local chat model that answers questions on a text. It reads the text once, however many questions there are."""

import copy

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

MOST_TOKENS_READ, MOST_TOKENS_WRITTEN = 1500, 20
PROMPT = "Document:\n{text}\n\nReply only with the value as it is written there, or with none.\nQuestion: {question}"
REPLY_OPENS = 'Value: "'  # or a small model writes a sentence


class ChatModel:
    def __init__(self, name):
        self._tokenizer = AutoTokenizer.from_pretrained(name)
        self._model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)

    @torch.inference_mode()
    def replies(self, text, questions):
        text = self._tokenizer.decode(self._tokenizer.encode(text)[:MOST_TOKENS_READ])
        prompts = [self._prompt(text, question) for question in ("", *questions)]
        columns = zip(*(prompt[0].tolist() for prompt in prompts), strict=False)
        shared = next(place for place, tokens in enumerate(columns) if len(set(tokens)) > 1)
        read = self._model(prompts[0][:, :shared], logits_to_keep=1).past_key_values
        return [self._reply(prompt, copy.deepcopy(read)) for prompt in prompts[1:]]

    def _prompt(self, text, question):
        asked = [{"role": "user", "content": PROMPT.format(text=text, question=question)}]
        chat = self._tokenizer.apply_chat_template(asked, tokenize=False, add_generation_prompt=True)
        return self._tokenizer(chat + REPLY_OPENS, return_tensors="pt").input_ids

    def _reply(self, prompt, read):
        settings = {"do_sample": False, "max_new_tokens": MOST_TOKENS_WRITTEN, "stop_strings": '"'}
        written = self._model.generate(prompt, cache=read, tokenizer=self._tokenizer, **settings)
        return self._tokenizer.decode(written[0, prompt.shape[1] :], skip_special_tokens=True).partition('"')[0].strip()
