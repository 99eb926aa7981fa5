//! The real models against the figures of sentence-transformers, which reference.py records.

use std::path::Path;

use recoat_index::{EMBEDDING_MODEL, Embedder, Hub, Model, RERANK_MODEL, Reranker};
use serde_json::Value;

const NEEDS: &str = "this test downloads a model once, from huggingface.co or HF_ENDPOINT";

fn hub() -> Hub {
    Hub { cache: Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/test-models") }
}

fn reference(list: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("reference.json")).unwrap();
    all[list].as_array().filter(|it| !it.is_empty()).unwrap().clone()
}

#[test]
fn vectors_are_those_of_the_reference() {
    let model = Model::new(EMBEDDING_MODEL, None).unwrap();
    let (embedder, cases) =
        (Embedder::load(&model, &hub(), Some(&drop)).expect(NEEDS), reference("embeddings"));
    let texts: Vec<&str> = cases.iter().map(|case| case["text"].as_str().unwrap()).collect();
    for (vector, case) in embedder.embed(&texts).unwrap().iter().zip(&cases) {
        let expected: Vec<f32> = serde_json::from_value(case["vector"].clone()).unwrap();
        assert_eq!(vector.len(), expected.len());
        assert!(vector.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{}", case["text"]);
    }
}

#[test]
fn scores_are_those_of_the_reference() {
    let reranker = Reranker::load(&Model::new(RERANK_MODEL, None).unwrap(), &hub(), &drop).expect(NEEDS);
    for case in reference("scores") {
        let [query, text] = ["query", "text"].map(|key| case[key].as_str().unwrap());
        let score = reranker.scores(query, &[text]).unwrap()[0];
        assert!((f64::from(score) - case["score"].as_f64().unwrap()).abs() < 1e-3, "{score} for {case}");
    }
}
