"""RaSoR's training step at the published sizes, against a direct implementation of the same model.

python benchmarks/training_speed.py train-v1.1.json.gz
"""

import argparse
import time
from pathlib import Path

import torch
from machine import describe_cpu, peak_megabytes

from rasor._data.squad import read_squad
from rasor._models.encoded import length_mask
from rasor._models.encoders.lstm import dropout_mask
from rasor._training.samples.batches import Plan, Supply, collate
from rasor._training.samples.pool import SamplePool
from rasor._training.settings import Recipe
from rasor._training.setup import set_up


def direct_bilstm(lstm, values, real, rate):
    for layer in lstm:
        values = values * dropout_mask(values, (len(values), 1, values.shape[2]), rate)
        steps, directions = list(zip(values.unbind(1), real[..., None].unbind(1), strict=True)), []
        for way, (weights, bias) in enumerate(
            zip(layer.project.weight.chunk(2), layer.project.bias.chunk(2), strict=True)
        ):
            hidden = cell = values.new_zeros(len(values), layer.units)
            kept, recurrent, outputs = dropout_mask(hidden, hidden.shape, rate), layer.recurrent[way], []
            for word, is_real in steps[::-1] if way else steps:
                gates = torch.nn.functional.linear(word, weights, bias) + (hidden * kept) @ recurrent
                candidate, opened, shown = gates.chunk(3, dim=1)
                cell = torch.lerp(cell, candidate.tanh(), opened.sigmoid()) * is_real
                hidden = shown.sigmoid() * cell.tanh()
                outputs.append(hidden)
            directions.append(torch.stack(outputs[::-1] if way else outputs, dim=1))
        values = torch.cat(directions, dim=2)
    return values


def direct_loss(model, inputs, targets):
    """The same weights and equations, with each span concatenated and the LSTM cell stepped in Python."""
    encoder, objective, rate = model.encoder, model.objective, 0.1 * model.training
    question, passage = inputs["question"], inputs["passage"]
    asked = length_mask(inputs["question_lengths"], question.shape[1])
    aligned = encoder.alignment(question, passage, asked) @ question
    states = direct_bilstm(encoder.question_lstm, question, asked, rate)
    scores = encoder.question_weight(encoder.question_ffnn(states).relu()).masked_fill(~asked[..., None], -1e30)
    independent = (scores.softmax(dim=1) * states).sum(dim=1, keepdim=True).expand(-1, passage.shape[1], -1)
    real = length_mask(inputs["passage_lengths"], passage.shape[1])
    states = direct_bilstm(encoder.passage_lstm, torch.cat([passage, aligned, independent], dim=2), real, rate)
    states = states * dropout_mask(states, (len(states), 1, states.shape[2]), rate)

    _, words, width = targets.allowed.shape
    first = torch.arange(words).repeat_interleave(width)
    last = (first + torch.arange(width).repeat(words)).clamp(max=words - 1)
    spans = torch.cat([states.index_select(1, first), states.index_select(1, last)], dim=2)
    matrix = torch.cat([objective.start.weight, objective.end.weight], dim=1)
    scores = objective.score(torch.nn.functional.linear(spans, matrix, objective.start.bias).relu())[..., 0]
    chosen = (targets.starts * width + targets.ends - 1 - targets.starts)[:, 0]
    return torch.nn.functional.cross_entropy(scores.masked_fill(~targets.allowed.flatten(1), -1e30), chosen)


def our_loss(model, inputs, targets):
    return model.loss(inputs, targets, abstains=False)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("--steps", type=int, default=30)
    arguments = parser.parse_args()
    torch.set_flush_denormal(True)
    recipe = Recipe()
    start = set_up(recipe)
    pool = SamplePool(read_squad(arguments.train), start.config, start.splitter)
    plan, model = Plan([Supply(pool)], recipe.batches, recipe.no_answer), start.model
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)

    def batch(samples):
        return collate(samples, start.splitter, recipe.text.max_answer_words, None)

    def examples_a_second(loss, batches):
        began = time.perf_counter()
        for samples in batches:
            optimizer.zero_grad()
            loss(model.train(), *batch(samples)).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), recipe.optimizer.clip_norm)
            optimizer.step()
        return sum(map(len, batches)) / (time.perf_counter() - began)

    batches = [plan.batch(step) for step in range(arguments.steps)]
    with torch.no_grad():
        torch.testing.assert_close(*(loss(model.eval(), *batch(batches[0])) for loss in (our_loss, direct_loss)))
    longest = sorted(pool.samples, key=lambda sample: len(sample.passage))[-recipe.batches.batch_size :]
    examples_a_second(our_loss, [longest])
    ours, memory = examples_a_second(our_loss, batches), peak_megabytes()
    examples_a_second(direct_loss, batches[:1])
    direct = examples_a_second(direct_loss, batches)
    print(describe_cpu())
    print(f"rasor   {ours:6.1f} examples/s, peak {memory:.0f} MB with all the data and its longest batch")
    print(f"direct  {direct:6.1f} examples/s")
    print(f"ratio   {ours / direct:6.2f}")


if __name__ == "__main__":
    main()
