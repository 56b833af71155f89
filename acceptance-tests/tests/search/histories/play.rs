//! Plays one history, judges each run, and writes down what happened.

use std::collections::BTreeSet;
use std::fmt::Write;

use acceptance_tests::Simulator;
use azfix::value::Json;
use tokio::time::Instant;

use super::catalog::PREREQUISITES;
use super::configuration::Declared;
use super::doctored::Doctor;
use super::faults::Fault;
use super::history::{Drift, History, Step};
use super::invariants::{self, CONVERGENCE, Excuse, Finding, INVARIANTS, Past, Run};
use super::kind::at;
use super::slices;
use super::terraform::{self, Call, Plan, State};
use super::truth::{self, Truth};
use super::wire::{Exchange, Process};
use super::world::LONGEST_LAG;
use crate::cases::slices::plant_host;
use crate::rig::{Action, Core, Mode, Provider};

/// What is known of a history so far. It outlives a panic.
#[derive(Default)]
pub struct Report {
    pub story: String,
    pub violations: Vec<Violation>,
    pub excuses: BTreeSet<Excuse>,
    pub doctor: Option<Doctor>,
    /// Whether the story has every request and the whole of each diagnostic.
    pub is_detailed: bool,
}

pub struct Violation {
    pub invariant: &'static str,
    pub detail: String,
}

struct Player<'a> {
    history: &'a History,
    azure: Simulator,
    state: State,
    past: Past,
    report: &'a mut Report,
    start: Instant,
}

pub async fn play(history: &History, report: &mut Report) {
    let azure = history.world.start();
    for declared in history.first.resources.iter().filter(|it| it.kind.host.is_some() && it.refers_to.is_none()) {
        let (argument, _) = declared.kind.reference.expect("a slice names its host");
        plant_host(&azure, declared.kind.resource.name, at(&declared.json, argument).as_str().expect("it is an ID"));
    }
    let nobody = Provider::of(&azure);
    let empty = |declared: &Declared| Core {
        ignored: Vec::from_iter(declared.ignored),
        ..Core::new(&nobody, declared.kind.resource)
    };
    let state = history.first.resources.iter().map(empty).collect();
    let mut player = Player { history, azure, state, past: Past::default(), report, start: Instant::now() };
    player.tell(0, format!("{}\n{}", history.world, history.first));

    for (step, number) in history.steps.iter().zip(1..) {
        player.tell(0, format!("Step {number}"));
        if let Some(plan) = player.plan(step).await {
            player.apply(step, plan).await;
        }
    }
    player.converge().await;
}

impl Player<'_> {
    /// Once faults stop, two applies leave nothing to do.
    async fn converge(&mut self) {
        let step = Step::calm(self.history.last.clone(), self.history.mode);
        self.let_time_pass(&step).await;
        for applies in 0..=2 {
            self.tell(0, format!("No more faults, and {applies} applies so far"));
            let Some(plan) = self.plan(&step).await else {
                return self.record(CONVERGENCE, vec!["the plan fails".to_owned().into()]);
            };
            let remains = invariants::what_remains(self.history, &plan, &Truth::of(&self.azure), &self.past);
            if remains.iter().all(|it| it.excuse.is_some()) || applies == 2 {
                return self.record(CONVERGENCE, remains);
            }
            self.apply(&step, plan).await;
        }
    }

    async fn plan(&mut self, step: &Step) -> Option<Plan> {
        step.edits.iter().for_each(|edit| self.tell(1, edit));
        for &position in &step.back_from_azurerm {
            self.tell(1, format!("azurerm was the last to write {}", step.configuration.resources[position].label));
            self.state[position].leave_to_azurerm();
        }
        self.import(step).await;
        self.drift(step, &step.drift_before_plan);
        loop {
            let errors = match self.try_to_plan(step).await {
                Ok(plan) => return Some(plan),
                Err(errors) => errors.to_lowercase(),
            };
            // The user does what the error says.
            let is_named = |core: &Core| errors.contains(&format!("{}\n", core.state["id"].text().to_lowercase()));
            let is_meant = |core: &Core| errors.contains(&format!("tainted {}", core.resource.noun.to_lowercase()));
            let core = self.state.iter_mut().find(|core| core.is_tainted && is_named(core) && is_meant(core));
            core.filter(|_| errors.contains("terraform untaint"))?.is_tainted = false;
            self.tell(1, "untaint");
        }
    }

    /// The user imports each declared resource that is left behind, and perhaps one that state has already.
    async fn import(&mut self, step: &Step) {
        let (truth, known) = (Truth::of(&self.azure), terraform::ids_in(&self.state));
        for (position, declared) in step.configuration.resources.iter().enumerate() {
            let (id, core) = (step.configuration.id(position), &self.state[position]);
            let is_left_behind = self.past.is_left_behind(&id) && core.state.is_null() && !known.contains(&id);
            let is_same = terraform::id_in(core).as_ref() == Some(&id) && !core.is_tainted;
            let is_chosen = step.reimport == Some(position) && is_same && !self.past.has_work_for(&id);
            if declared.is_present && (is_left_behind || is_chosen) && truth.picture(&id).exists() {
                self.tell(1, format!("import {}", declared.label));
                let core = &mut self.state[position];
                (core.provider, core.mode) =
                    (Provider::configured(&self.azure, &step.configuration.provider), step.options.mode);
                core.import(id.trim_end_matches(slices::KEY_SUFFIX)).await.assert_success();
            }
        }
        self.past.forget_leftovers(&self.state, &truth);
    }

    async fn try_to_plan(&mut self, step: &Step) -> Result<Plan, String> {
        self.tell(1, format!("plan, {:?}", step.options));
        let process = self.start(step, &step.plan_faults, step.options.has_unknown_default_tags);
        let plan = terraform::plan(&process.provider, &self.state, &step.configuration, &step.options).await;
        self.tell_exchanges(&process.end());
        match &plan {
            Ok(plan) => self.tell(2, format!("{:?}", plan.changes.iter().map(|it| it.action).collect::<Vec<_>>())),
            Err(errors) => self.tell_diagnostics("error", errors),
        }
        plan
    }

    async fn apply(&mut self, step: &Step, plan: Plan) {
        let planned_on = Truth::of(&self.azure);
        self.drift(step, &step.drift_before_apply);
        self.tell(1, if step.is_hurried { "apply, and go on while Azure is at work" } else { "apply" });
        let before = Truth::of(&self.azure);
        let process = self.start(step, &step.apply_faults, false);
        let Step { configuration, options, .. } = step;
        let apply = terraform::apply(&self.azure, &process.provider, &plan, configuration, options);
        let (mut state, mut calls) = self.history.world.with_busy_subnets(&self.azure, apply).await;
        let exchanges = process.end();
        self.tell_exchanges(&exchanges);
        calls.iter().for_each(|call| self.tell_call(call));
        self.let_time_pass(step).await;

        self.report.doctor.inspect(|doctor| doctor(&self.azure, &mut state, &mut calls));

        let after = Truth::of(&self.azure);
        self.past.note_leftovers(&calls, &exchanges, &after);
        let (world, past, plan, is_azurerm) = (&self.history.world, &self.past, &plan, options.mode == Mode::Azurerm);
        let run = Run {
            world,
            step,
            past,
            plan,
            planned_on,
            before,
            calls: &calls,
            exchanges: &exchanges,
            after,
            state: &state,
        };
        let findings = INVARIANTS.map(|(invariant, check)| (invariant, check(&run)));
        // The stand-in for azurerm is not on trial.
        for (invariant, findings) in findings.into_iter().filter(|_| !is_azurerm) {
            self.record(invariant, findings);
        }
        self.past.note_calls(&calls, is_azurerm);
        self.state = state;
    }

    fn start(&mut self, step: &Step, faults: &[Fault], has_unknown_default_tags: bool) -> Process {
        faults.iter().for_each(|fault| self.tell(2, format!("with {fault}")));
        let block = terraform::provider_block(&step.configuration, has_unknown_default_tags);
        let process = Process::start(&self.azure, &block, faults);
        process.provider.link.delay(self.history.world.latency);
        process.provider.link.issue_tokens_for(self.history.world.token_life);
        process
    }

    /// A run can know nothing of an earlier run's writes, so each begins once reads have caught up with those.
    async fn let_time_pass(&self, step: &Step) {
        if !step.is_hurried {
            self.azure.finish_operations();
        }
        tokio::time::sleep(LONGEST_LAG).await;
    }

    /// Drift never falls inside an apply. Traffic Manager and the namespaces have no etag, so there a change between a
    /// GET and its write would be lost to any client.
    fn drift(&mut self, step: &Step, drifts: &[Drift]) {
        for Drift { position, pointer, value } in drifts {
            let Some(id) = terraform::id_in(&self.state[*position]) else { continue };
            // A slice drifts with its host, and has no object to delete.
            let is_possible = !(slices::is_slice(&id) && pointer.is_empty());
            if is_possible && truth::drift(&self.azure, slices::object_of(&id), pointer, value) {
                let deed = if *value == Json::Null { "deletes".into() } else { format!("sets to {value}") };
                self.tell(1, format!("someone {deed} {}{pointer}", step.configuration.resources[*position].label));
            }
        }
    }

    fn record(&mut self, invariant: &'static str, findings: Vec<Finding>) {
        for Finding { detail, excuse } in findings {
            if let Some(excuse) = excuse {
                self.tell(1, format!("excused as {excuse:?}: {invariant}: {detail}"));
                self.report.excuses.insert(excuse);
            } else {
                self.tell(1, format!("VIOLATED: {invariant}: {detail}"));
                self.report.violations.push(Violation { invariant, detail });
            }
        }
    }

    fn tell_call(&mut self, call: &Call) {
        let Call { action, id, said, began, ended, .. } = call;
        let notes = [(call.is_tainted && *action == Action::Create, ", tainted"), (call.is_stopped, ", stopped")];
        let notes: String = notes.into_iter().filter(|(holds, _)| *holds).map(|(_, note)| note).collect();
        let (began, ended) = (self.seconds(*began), self.seconds(*ended));
        self.tell(2, format!("{action:?} {id}, from {began:.2} to {ended:.2}{notes}"));
        self.tell_diagnostics("warning", &said.warnings);
        self.tell_diagnostics("error", &said.errors);
    }

    fn tell_diagnostics(&mut self, severity: &str, text: &str) {
        let words = text.split_whitespace().take(if self.report.is_detailed { usize::MAX } else { 40 });
        let words: Vec<_> = words.collect();
        if !words.is_empty() {
            self.tell(3, format!("{severity}: {}", words.join(" ")));
        }
    }

    fn tell_exchanges(&mut self, exchanges: &[Exchange]) {
        if !self.report.is_detailed {
            return;
        }
        let is_repeat = |a: &Exchange, b: &Exchange| a.request.to_string() == b.request.to_string();
        for repeats in exchanges.chunk_by(is_repeat) {
            let Exchange { request, at, met, .. } = &repeats[0];
            let count = if repeats.len() > 1 { format!(" x{}", repeats.len()) } else { String::new() };
            let met = met.map(|trouble| format!(" ({})", trouble.name)).unwrap_or_default();
            let body = if request.body.is_null() { String::new() } else { format!(" {}", request.body) };
            self.tell(3, format!("{:.2} {request}{count}{met}{body}", self.seconds(*at)));
        }
    }

    fn seconds(&self, at: Instant) -> f64 {
        (at - self.start).as_secs_f64()
    }

    fn tell(&mut self, depth: usize, line: impl AsRef<str>) {
        let prefixes = [PREREQUISITES.id(""), PREREQUISITES.id("").to_lowercase()];
        let line = prefixes.iter().fold(line.as_ref().to_owned(), |line, prefix| line.replace(prefix, ""));
        writeln!(self.report.story, "{}{line}", "  ".repeat(depth)).unwrap();
    }
}
