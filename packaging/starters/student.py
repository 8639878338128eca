"""Train the starters' small network with PyTorch, and freeze it for numpy."""

import time
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from starters.material import RATE_HZ
from tagstudio.features.distilled import POWER_FLOOR, Convolution, Distilled
from tagstudio.parts import Array
from tagstudio.spectra.mel import mel_filters
from tagstudio.spectra.stft import band_power

HOP, BANDS, WIDTH = 256, 96, 256
FILTERS = mel_filters(RATE_HZ, 512, BANDS, low_hz=30, high_hz=7500)
# Channels, the filters' frames and bands, and the strides
_LAYERS = (
    (16, (5, 5), (2, 2)),
    (32, (3, 3), (2, 2)),
    (64, (3, 3), (1, 2)),
    (96, (3, 3), (2, 2)),
    (WIDTH, (1, BANDS // 16), (1, 1)),
    (WIDTH, (3, 1), (1, 1)),
    (WIDTH, (3, 1), (1, 1)),
)


def power_of(samples: Array) -> Array:
    """(frames, BANDS): what the network hears of samples at `RATE_HZ`, before its logarithm."""
    return band_power(samples, FILTERS, HOP)


class _Layer(nn.Module):
    def __init__(
        self, inputs: int, outputs: int, size: tuple[int, int], strides: tuple[int, int]
    ) -> None:
        super().__init__()
        padding = (size[0] // 2, size[1] // 2 if strides[1] > 1 else 0)
        self.convolution = nn.Conv2d(inputs, outputs, size, strides, padding, bias=False)
        self.norm = nn.BatchNorm2d(outputs)
        self.residual = inputs == outputs

    def forward(self, image: Tensor) -> Tensor:
        result = torch.relu_(self.norm(self.convolution(image)))
        return result + image if self.residual else result

    def frozen(self) -> Convolution:
        gain = self.norm.weight / torch.sqrt(self.norm.running_var + self.norm.eps)
        weights = self.convolution.weight.permute(2, 3, 1, 0) * gain
        bias = self.norm.bias - self.norm.running_mean * gain
        strides = tuple(self.convolution.stride)
        return Convolution(_array(weights).astype(np.float16), _array(bias), strides, self.residual)


class Student(nn.Module):
    """From power (clips, frames, BANDS) to `outputs` values, by an embedding of 2 * WIDTH."""

    def __init__(self, outputs: int, dropout: float = 0.1) -> None:
        super().__init__()
        inputs = (1, *(channels for channels, _size, _strides in _LAYERS))
        self.layers = nn.Sequential(
            *(_Layer(before, *layer) for before, layer in zip(inputs, _LAYERS, strict=False))
        )
        self.dropout = nn.Dropout(dropout)
        self.head = nn.Linear(2 * WIDTH, outputs)
        nn.init.zeros_(self.head.weight)
        self.to(memory_format=torch.channels_last)

    def embed(self, power: Tensor) -> Tensor:
        relative = power / (power.mean(dim=(1, 2), keepdim=True) + 1e-30)
        image = (torch.log(relative + POWER_FLOOR) / 4 + 1)[..., None].permute(0, 3, 1, 2)
        with torch.autocast("cpu", torch.bfloat16):
            last = self.layers(image).flatten(2).float()
        return torch.cat([last.mean(dim=2), last.amax(dim=2)], dim=1)

    def forward(self, power: Tensor) -> Tensor:
        return self.head(self.dropout(self.embed(power)))

    def front_end(self) -> Distilled:
        return Distilled(RATE_HZ, HOP, FILTERS, tuple(layer.frozen() for layer in self.layers))


def fit(student: Student, loss_of_a_batch: Callable[[], Tensor], steps: int, rate: float) -> None:
    """AdamW, with a learning rate that rises quickly to `rate` and falls slowly."""
    optimiser = torch.optim.AdamW(student.parameters(), rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rate, total_steps=steps, pct_start=0.08, cycle_momentum=False
    )
    student.train()
    losses = []
    for step in range(1, steps + 1):
        loss = loss_of_a_batch()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % 250 == 0:
            print(f"{step} of {steps}: {np.mean(losses[-250:]):.4f}, {time.process_time():.0f} s")
    student.eval()


def _array(values: Tensor) -> Array:
    return np.ascontiguousarray(values.detach().numpy())
