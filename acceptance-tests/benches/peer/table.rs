//! The results, as a Markdown table.

use std::fmt;

#[derive(Default)]
pub struct Table(Vec<[String; 6]>);

#[derive(Clone, Copy)]
pub enum Unit {
    Seconds,
    Milliseconds,
    Megabytes,
    Count,
}

#[derive(Clone, Copy)]
pub enum Target {
    None,
    /// azurerm's figure is at least this many times azfix's.
    Ratio(f64),
    AtMost(f64),
}

impl Unit {
    fn show(self, figure: f64) -> String {
        match self {
            Self::Seconds => format!("{figure:.2} s"),
            Self::Milliseconds => format!("{figure:.1} ms"),
            Self::Megabytes => format!("{figure:.1} MB"),
            Self::Count => format!("{figure:.0}"),
        }
    }
}

pub fn megabytes(bytes: u64) -> f64 {
    bytes as f64 / 1e6
}

impl Table {
    pub fn compare(&mut self, work: &str, unit: Unit, [azurerm, azfix]: [f64; 2], target: Target) {
        self.add(work, unit, Some(azurerm), azfix, target);
    }

    pub fn add(&mut self, work: &str, unit: Unit, azurerm: Option<f64>, azfix: f64, target: Target) {
        let ratio = azurerm.map(|azurerm| azurerm / azfix);
        let (target, is_met) = match target {
            Target::None => (String::new(), None),
            Target::Ratio(least) => (format!("{least}x"), ratio.map(|ratio| ratio >= least)),
            Target::AtMost(most) => (format!("at most {}", unit.show(most)), Some(azfix <= most)),
        };
        self.0.push([
            work.into(),
            azurerm.map(|figure| unit.show(figure)).unwrap_or_default(),
            unit.show(azfix),
            ratio.map(|ratio| format!("{ratio:.1}x")).unwrap_or_default(),
            target,
            is_met.map_or("", |is_met| if is_met { "yes" } else { "NO" }).into(),
        ]);
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let head =
            [["Work", "azurerm", "azfix", "Ratio", "Target", "Met"], ["---"; 6]].map(|row| row.map(String::from));
        let rows = || head.iter().chain(&self.0);
        let width = |column: usize| rows().map(|row| row[column].len()).max().unwrap_or_default();
        for row in rows() {
            row.iter().enumerate().try_for_each(|(column, cell)| write!(f, "| {cell:0$} ", width(column)))?;
            writeln!(f, "|")?;
        }
        Ok(())
    }
}
