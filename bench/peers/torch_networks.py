"""The thesis's networks as ordinary PyTorch models, with the default settings. Their tensors have limbic's names:

    network = make_network("audio", classes=7)
    network.load_state_dict(safetensors.torch.load_file("model.safetensors"))
    logits = network.eval()({"is10": features})

The inputs are "is10" [batch, 1582], "faces" uint8 [batch, frames, 1, size, size] and "sequence" [batch, steps, 128].
Gradients are not clipped inside the GRU.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor, nn

FEATURES = 1582
UNITS = 128

Inputs = dict[str, Tensor]


def pooled(length: int) -> int:
    """What a convolution and its pool leave of a side."""
    return ((length + 1) // 2 + 2) // 2


class Standardizer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.mean = nn.Buffer(torch.zeros(FEATURES))
        self.deviation = nn.Buffer(torch.ones(FEATURES))

    def forward(self, x: Tensor) -> Tensor:
        return (x - self.mean) / self.deviation


# Holds the place of limbic's RandomShift, which the peers are spared.
NO_AUGMENTATION = nn.Identity()


class Motion(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        frames = nn.functional.layer_norm(x if x.is_floating_point() else x.float(), x.shape[2:])
        return 4 * (frames - frames.mean(1, keepdim=True))


class PerFrame(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        y = x.flatten(0, 1)
        for layer in self:
            y = layer(y)
        return y.unflatten(0, x.shape[:2])


def reset_before_cell(x: Tensor, h: Tensor, weight_ih: Tensor, weight_hh: Tensor, bias: Tensor) -> Tensor:
    """One step of the thesis's GRU, which PyTorch lacks."""
    x_r, x_z, x_n = nn.functional.linear(x, weight_ih, bias).chunk(3, -1)
    u_r, u_z, u_n = weight_hh.chunk(3)
    r = torch.sigmoid(x_r + h @ u_r.T)
    z = torch.sigmoid(x_z + h @ u_z.T)
    n = torch.tanh(x_n + (r * h) @ u_n.T)
    return (1 - z) * h + z * n


class ResetBeforeGru(nn.Module):
    """[batch, steps, inputs] -> the final state"""

    def __init__(self, inputs: int, backward: bool) -> None:
        super().__init__()
        self.backward = backward
        self.reset_before_weight_ih_l0 = nn.Parameter(nn.init.xavier_uniform_(torch.empty(3 * UNITS, inputs)))
        self.reset_before_weight_hh_l0 = nn.Parameter(nn.init.orthogonal_(torch.empty(3 * UNITS, UNITS)))
        self.reset_before_bias_ih_l0 = nn.Parameter(torch.zeros(3 * UNITS))

    def forward(self, x: Tensor) -> Tensor:
        h = x.new_zeros(len(x), UNITS)
        for step in (x.flip(1) if self.backward else x).unbind(1):
            h = reset_before_cell(step, h, *self.parameters())
        return h


class FinalState(nn.Module):
    """One of PyTorch's own recurrent layers: [batch, steps, inputs] -> its last output"""

    def __init__(self, kind: type[nn.GRU] | type[nn.LSTM], inputs: int, backward: bool = False) -> None:
        super().__init__()
        self.backward = backward
        self.layer = kind(inputs, UNITS, batch_first=True)

    def forward(self, x: Tensor) -> Tensor:
        state = self.layer(x.flip(1) if self.backward else x)[1]
        return (state[0] if isinstance(state, tuple) else state)[0]


@dataclass
class Parts:
    """The building blocks, as in models/thesis/parts.h."""

    classes: int
    size: int = 48
    dropout: float = 0.5

    def as_signal(self, length: int) -> nn.Module:
        return nn.Unflatten(1, (1, length))

    def convolution(self, dimensions: int, channels: int, filters: int) -> list[nn.Module]:
        if dimensions == 1:
            return [nn.Conv1d(channels, filters, 3, stride=2, padding=2), nn.ReLU(), nn.MaxPool1d(2, ceil_mode=True)]
        return [nn.Conv2d(channels, filters, 3, stride=2, padding=2), nn.ReLU(), nn.MaxPool2d(2, ceil_mode=True)]

    def flatten(self) -> nn.Module:
        return nn.Flatten()

    def gru(self, inputs: int, backward: bool = True) -> nn.Module:
        return ResetBeforeGru(inputs, backward)

    def mlp(self, *sizes: int) -> list[nn.Module]:
        return [layer for i in range(1, len(sizes)) for layer in (nn.Linear(sizes[i - 1], sizes[i]), nn.ReLU())]

    def encoder(self, dimensions: int, side: int, filters: int) -> list[nn.Module]:
        start = [self.as_signal(side)] if dimensions == 1 else []
        values = pooled(side) ** dimensions * filters
        return [*start, *self.convolution(dimensions, 1, filters), self.flatten(), *self.mlp(values, filters)]

    def head(self, *sizes: int) -> nn.Module:
        return nn.Sequential(*self.mlp(*sizes), nn.Dropout(self.dropout), nn.Linear(sizes[-1], self.classes))

    def face_stream(self) -> nn.Module:
        cnn = PerFrame(
            *self.convolution(2, 1, 32), *self.convolution(2, 32, 64), *self.convolution(2, 64, 128), self.flatten()
        )
        return nn.Sequential(NO_AUGMENTATION, Motion(), cnn, self.gru(pooled(pooled(pooled(self.size))) ** 2 * 128))


class SoundStream(nn.Module):
    def __init__(self, parts: Parts, encoders: Sequence[int]) -> None:
        super().__init__()
        self.standardizer = Standardizer()
        self.encoders = nn.Sequential()
        for length, filters in zip([FEATURES, *encoders[:-1]], encoders, strict=True):
            self.encoders.extend(nn.Sequential(*parts.encoder(1, length, filters)))

    def forward(self, x: Tensor) -> Tensor:
        return self.encoders(self.standardizer(x))


class Audio(nn.Module):
    def __init__(self, parts: Parts) -> None:
        super().__init__()
        self.sound = SoundStream(parts, [64, 32, 64])
        self.head = parts.head(64, 384, 384)

    def forward(self, inputs: Inputs) -> Tensor:
        return self.head(self.sound(inputs["is10"]))


class Video(nn.Module):
    def __init__(self, parts: Parts) -> None:
        super().__init__()
        self.faces = parts.face_stream()
        mlp = parts.mlp(UNITS, 256, 128, 64, 32)
        self.head = nn.Sequential(nn.Dropout(parts.dropout), *mlp, nn.Linear(32, parts.classes))

    def forward(self, inputs: Inputs) -> Tensor:
        return self.head(self.faces(inputs["faces"]))


class DecisionFusion(nn.Module):
    def __init__(self, parts: Parts) -> None:
        super().__init__()
        self.sound = SoundStream(parts, [32, 64, 32])
        self.faces = parts.face_stream()
        self.head = parts.head(32 + UNITS, 256, 128)

    def forward(self, inputs: Inputs) -> Tensor:
        return self.head(torch.cat([self.sound(inputs["is10"]), self.faces(inputs["faces"])], -1))


class RelationalBlock(nn.Module):
    def __init__(self, parts: Parts, *sizes: int) -> None:
        super().__init__()
        self.sound = nn.Sequential(*parts.mlp(*sizes))
        self.faces = nn.Sequential(*parts.mlp(*sizes))

    def forward(self, sound: Tensor, faces: Tensor) -> tuple[Tensor, Tensor]:
        repeated = sound[:, None].expand(-1, faces.shape[1], -1)
        return self.sound(torch.cat([sound, faces.mean(1)], -1)), self.faces(torch.cat([faces, repeated], -1))


class FeatureFusion(nn.Module):
    def __init__(self, parts: Parts) -> None:
        super().__init__()
        self.sound1 = SoundStream(parts, [64])
        self.faces1 = nn.Sequential(NO_AUGMENTATION, Motion(), PerFrame(*parts.encoder(2, parts.size, 64)))
        self.relations1 = RelationalBlock(parts, 64 + 64, 128, 256)
        self.sound2 = nn.Sequential(*parts.encoder(1, 256, 64))
        self.faces2 = nn.Sequential(PerFrame(nn.Unflatten(1, (1, 16, 16)), *parts.encoder(2, 16, 32)))
        self.relations2 = RelationalBlock(parts, 64 + 32, 64, 128)
        self.recurrent = nn.Sequential(parts.gru(128))
        self.head = parts.head(128 + UNITS, 256, 128)

    def forward(self, inputs: Inputs) -> Tensor:
        sound, faces = self.relations1(self.sound1(inputs["is10"]), self.faces1(inputs["faces"]))
        sound, faces = self.relations2(self.sound2(sound), self.faces2(faces))
        return self.head(torch.cat([sound, self.recurrent(faces)], -1))


class RecurrentBenchmark(nn.Module):
    def __init__(self, cell: str, parts: Parts) -> None:
        super().__init__()
        self.recurrent = parts.gru(128, backward=False) if cell == "gru" else FinalState(nn.LSTM, 128)
        self.head = nn.Linear(UNITS, parts.classes)

    def forward(self, inputs: Inputs) -> Tensor:
        return self.head(self.recurrent(inputs["sequence"]))


NETWORKS: dict[str, Callable[[Parts], nn.Module]] = {
    "audio": Audio,
    "video": Video,
    "decision-fusion": DecisionFusion,
    "feature-fusion": FeatureFusion,
    "gru": partial(RecurrentBenchmark, "gru"),
    "lstm": partial(RecurrentBenchmark, "lstm"),
}


def make_network(name: str, classes: int, size: int = 48, dropout: float = 0.5) -> nn.Module:
    return NETWORKS[name](Parts(classes, size, dropout))


def use_glorot(network: nn.Module) -> nn.Module:
    """Starts the convolutions and Linears as limbic does, in place of PyTorch's default."""
    for layer in network.modules():
        if isinstance(layer, nn.Conv1d | nn.Conv2d | nn.Linear) and layer.bias is not None:
            nn.init.xavier_uniform_(layer.weight)
            nn.init.zeros_(layer.bias)
    return network
