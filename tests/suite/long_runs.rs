//! Runs that are cut short or repeated, which must lose no work.

use std::process::{Child, Stdio};
use std::time::Duration;

use crate::support::{Scratch, assert_mentions, generation_of};

const ENDLESS: &str = "train @servo.csv --method ccbi --population 8 --generations 100000000 -o model.json";

/// Starts a run that cannot end by itself, and waits for its first checkpoint.
fn checkpointed(scratch: &Scratch) -> Child {
    let mut child = scratch.command(ENDLESS).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until(&mut child, || scratch.path("model.json.checkpoint").exists());
    child
}

fn wait_until(child: &mut Child, is_ready: impl Fn() -> bool) {
    while !is_ready() {
        assert!(child.try_wait().unwrap().is_none(), "it ended too soon");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[cfg(unix)]
fn signalled(child: Child, signal: &str) -> std::process::Output {
    let kill = format!("kill -{signal} {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    child.wait_with_output().unwrap()
}

/// Asserts that the model is what an unbroken run of as many generations gives.
fn assert_as_if_unbroken(scratch: &Scratch, name: &str) -> u64 {
    let model: serde_json::Value = serde_json::from_str(&scratch.read(name)).unwrap();
    let done = model["content"]["regression"]["settings"]["generations"].as_u64().unwrap();
    scratch.ok(&format!("train @servo.csv --method ccbi --population 8 --generations {done} -o unbroken.json"));
    assert!(scratch.read(name) == scratch.read("unbroken.json"));
    assert!(!scratch.path("unbroken.json.checkpoint").exists());
    done
}

#[test]
fn a_killed_run_resumes_to_the_same_bytes_and_only_with_the_same_input() {
    let scratch = Scratch::new();
    let mut child = checkpointed(&scratch);
    child.kill().unwrap();
    child.wait().unwrap();
    let saved = generation_of(&scratch.read("model.json.checkpoint"));
    scratch.fails(&format!("{ENDLESS} --resume --seed 2"), 1, &["checkpoint", "other options"]);
    scratch.fails(&format!("{ENDLESS} --resume --ignore motor"), 1, &["checkpoint", "other data"]);
    scratch.fails(&format!("{ENDLESS} --resume --time-limit 0.5"), 0, &["resuming", "stopped early"]);
    assert!(assert_as_if_unbroken(&scratch, "model.json") >= saved);
}

#[test]
fn a_run_without_resume_leaves_the_old_checkpoint_and_resume_takes_the_furthest() {
    let scratch = Scratch::new();
    scratch.ok(&format!("{ENDLESS} --time-limit 2"));
    let old = scratch.read("model.json.checkpoint");
    let reached = generation_of(&old);
    scratch.fails(&format!("{ENDLESS} --time-limit 0.000001"), 0, &["keeping model.json.checkpoint"]);
    scratch.ok(&format!("{ENDLESS} --time-limit 0.1 --seed 2"));
    scratch.ok("train @servo.csv --generations 2 -o model.json");
    assert!(scratch.read("model.json.checkpoint") == old);
    scratch.fails(&format!("{ENDLESS} --resume --time-limit 0.1"), 0, &[&format!("after generation {reached} from")]);
    scratch.fails(&format!("{ENDLESS} --resume --time-limit 0.1 --seed 2"), 0, &["from model.json.checkpoint-3"]);
}

#[cfg(unix)]
#[test]
fn a_signal_saves_the_best_so_far_but_never_over_another_model() {
    let scratch = Scratch::new();
    for name in ["model.json", "model.stopped.json", "model.stopped-2.json"] {
        let before = std::fs::read(scratch.path("model.json")).ok();
        let output = signalled(checkpointed(&scratch), "TERM");
        assert!(output.status.success());
        assert_mentions(&String::from_utf8_lossy(&output.stderr), &["best model so far", &format!("Saved {name}")]);
        assert!(before.is_none_or(|before| before == scratch.read("model.json").as_bytes()));
        assert!(assert_as_if_unbroken(&scratch, name) > 0);
        std::fs::remove_file(scratch.path("model.json.checkpoint")).unwrap();
    }
}

#[cfg(unix)]
#[test]
fn a_signal_or_a_wrong_call_leaves_no_draft() {
    use std::io::Write;

    let scratch = Scratch::new();
    scratch.ok("train @iris.csv -o model.json");
    let files = || std::fs::read_dir(scratch.path("")).unwrap().count();
    scratch.fails("train @iris.csv --method lid --time-limit 5 -o other.json", 2, &["--time-limit"]);
    assert_eq!(files(), 1);

    // The pipe stays open, so the answers to its first batch wait in a draft.
    let mut child = scratch.command("predict model.json - -o answers.csv").stdin(Stdio::piped()).spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    let query = format!("5,3,1,0.2{}\n", " ".repeat(100));
    pipe.write_all(format!("sepal_length,sepal_width,petal_length,petal_width\n{}", query.repeat(170_000)).as_bytes())
        .unwrap();
    wait_until(&mut child, || files() == 2);
    assert!(!signalled(child, "INT").status.success());
    assert_eq!(files(), 1);
}

#[test]
fn a_fit_that_would_pass_the_time_limit_is_hurried_and_still_calibrated() {
    let scratch = Scratch::new();
    let row = |case: u64| {
        let [a, b, noise] = [1009, 1013, 1019].map(|period| case * 7919 % period);
        format!("{a},{b},{}\n", a + b / 2 + noise / 10)
    };
    scratch.write("many.csv", format!("a,b,y\n{}", (0..300_000).map(row).collect::<String>()));
    let output = scratch.run("train many.csv --method ccbi --time-limit 3 --threads 1 --json");
    assert_mentions(&String::from_utf8_lossy(&output.stderr), &["to keep the time limit"]);
    let summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(summary["calibration"]["observed_confidence"].as_f64().unwrap() > 0.88);
}
