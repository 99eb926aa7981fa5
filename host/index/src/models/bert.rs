//! BERT's encoder, on candle. Sequences are laid end to end, so none is padded or masked.

use candle_core::{Device, Module, Result, Tensor};
use candle_nn::{Embedding, LayerNorm, Linear, VarBuilder, embedding, layer_norm, linear};
use serde::Deserialize;
use tokenizers::Encoding;

#[derive(Deserialize)]
pub struct Config {
    pub hidden_size: usize,
    pub max_position_embeddings: usize,
    vocab_size: usize,
    type_vocab_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    layer_norm_eps: f64,
}

pub struct Bert {
    /// Of words, positions and segments.
    tables: [Embedding; 3],
    norm: LayerNorm,
    layers: Vec<Layer>,
    heads: usize,
}

struct Layer {
    /// The queries, keys and values.
    projections: [Linear; 3],
    mix: Linear,
    widen: Linear,
    narrow: Linear,
    norms: [LayerNorm; 2],
}

impl Bert {
    pub fn load(config: &Config, weights: &VarBuilder) -> Result<Self> {
        let (width, wide) = (config.hidden_size, config.intermediate_size);
        let norm = |at: VarBuilder| layer_norm(width, config.layer_norm_eps, at.pp("LayerNorm"));
        let table = |rows, name| embedding(rows, width, weights.pp(format!("embeddings.{name}_embeddings")));
        let layer = |number| {
            let at = weights.pp(format!("encoder.layer.{number}"));
            let project = |name| linear(width, width, at.pp("attention.self").pp(name));
            Ok(Layer {
                projections: [project("query")?, project("key")?, project("value")?],
                mix: linear(width, width, at.pp("attention.output.dense"))?,
                widen: linear(width, wide, at.pp("intermediate.dense"))?,
                narrow: linear(wide, width, at.pp("output.dense"))?,
                norms: [norm(at.pp("attention.output"))?, norm(at.pp("output"))?],
            })
        };
        Ok(Self {
            tables: [
                table(config.vocab_size, "word")?,
                table(config.max_position_embeddings, "position")?,
                table(config.type_vocab_size, "token_type")?,
            ],
            norm: norm(weights.pp("embeddings"))?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
            heads: config.num_attention_heads.max(1),
        })
    }

    /// For each sequence, a row for each of its tokens.
    pub fn encode(&self, sequences: &[Encoding]) -> Result<Vec<Tensor>> {
        let look_up = |table: usize, ids: &dyn Fn(&Encoding) -> Vec<u32>| {
            self.tables[table]
                .forward(&Tensor::new(sequences.iter().flat_map(ids).collect::<Vec<_>>(), &Device::Cpu)?)
        };
        let words = look_up(0, &|it| it.get_ids().into())?;
        let positions = look_up(1, &|it| (0..it.len() as u32).collect())?;
        let segments = look_up(2, &|it| it.get_type_ids().into())?;
        let mut states = self.norm.forward(&((words + positions)? + segments)?)?;

        let mut end = 0;
        let stretch = |sequence: &Encoding| {
            end += sequence.len();
            (end - sequence.len(), sequence.len())
        };
        let stretches: Vec<(usize, usize)> = sequences.iter().map(stretch).collect();
        for layer in &self.layers {
            let [queries, keys, values] = layer.projections.each_ref().map(|it| it.forward(&states));
            let projected = [queries?, keys?, values?];
            let attended =
                stretches.iter().map(|it| self.attend(&projected, *it)).collect::<Result<Vec<_>>>()?;
            states = layer.norms[0].forward(&(layer.mix.forward(&Tensor::cat(&attended, 0)?)? + states)?)?;
            let fed = layer.narrow.forward(&layer.widen.forward(&states)?.gelu_erf()?)?;
            states = layer.norms[1].forward(&(fed + states)?)?;
        }
        stretches.iter().map(|(start, length)| states.narrow(0, *start, *length)).collect()
    }

    fn attend(&self, projected: &[Tensor; 3], (start, length): (usize, usize)) -> Result<Tensor> {
        let by_head = |all: &Tensor| {
            all.narrow(0, start, length)?.reshape((length, self.heads, ()))?.transpose(0, 1)?.contiguous()
        };
        let [queries, keys, values] = projected.each_ref().map(by_head);
        let queries = queries?;
        let scale = (queries.dim(2)? as f64).sqrt();
        let weights = candle_nn::ops::softmax_last_dim(&(queries / scale)?.matmul(&keys?.t()?)?)?;
        weights.matmul(&values?)?.transpose(0, 1)?.reshape((length, ()))
    }
}
