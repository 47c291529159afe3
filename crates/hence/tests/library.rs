//! The public library, as a caller sees it.

use hence::{Audit, CheckOptions, Fairness, LoadOptions, Model, Verdict};

fn starved(define: &str) -> Model {
    let mut options = LoadOptions::default();
    options.defines.push(define.into());
    Model::load_with("tests/models/starved.pml", &options).unwrap()
}

fn served(model: &Model, fairness: Fairness) -> Verdict {
    let mut options = CheckOptions::default();
    options.properties.push("served".into());
    options.fairness = Some(fairness);
    model.check(&options).unwrap().remove(0).verdict
}

#[test]
fn load_check_audit() {
    let model = starved("SOMETIMES_READY");
    assert!(model.properties().any(|name| name == "served"));
    assert!(matches!(served(&model, Fairness::StrongProcess), Verdict::Holds));

    let Verdict::Violated(counterexample) = served(&model, Fairness::WeakProcess) else { panic!() };
    assert!(counterexample.to_string().contains("customer[1] is starved"));
    let evidence = counterexample.evidence().unwrap();
    assert_eq!(model.audit(&evidence).unwrap(), Audit::Accepted);
    assert!(matches!(starved("NEVER_READY").audit(&evidence).unwrap(), Audit::Refused(_)));
}

#[test]
fn an_error_shows_its_place_without_colour() {
    let error = Model::load("tests/models/bad_start.pml").unwrap_err();
    let text = error.to_string();
    assert!(text.contains("bad_start.pml:3") && !text.contains('\u{1b}'), "{text}");
    assert!(!error.is_internal());
}

#[test]
fn everything_can_cross_threads() {
    fn shareable<T: Send + Sync + 'static>() {}
    shareable::<(Model, hence::Report, hence::Error)>();
}

#[test]
fn a_proof_has_its_invariant_and_can_be_audited() {
    let model = Model::load("tests/models/tank.vmt").unwrap();
    let proof = model.check(&CheckOptions::default()).unwrap().remove(0).proof.unwrap();
    assert!(proof.lemmas().iter().any(|lemma| lemma.contains("level")), "{proof:?}");
    assert_eq!(model.audit(&proof.evidence().unwrap()).unwrap(), Audit::Accepted);
}

#[test]
fn a_query_that_something_can_happen_holds_by_a_witness() {
    let model = Model::load("tests/models/kettle.xta").unwrap();
    let reports = model.check(&CheckOptions::default()).unwrap();
    assert!(matches!(reports[0].verdict, Verdict::Holds));
    assert!(matches!(reports[2].verdict, Verdict::Refuted));
    let (witness, proof) = (reports[0].witness.as_ref(), reports[2].proof.as_ref());
    for evidence in [witness.unwrap().evidence(), proof.unwrap().evidence()] {
        assert_eq!(model.audit(&evidence.unwrap()).unwrap(), Audit::Accepted);
    }
    assert_eq!(reports[5].bounds, ["since > 5"]);
}
