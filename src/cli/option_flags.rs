//! Makes a flag for each row of the table of options that has one.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use linktally_engine::read::{OPTIONS, OptionRow, Options, Takes};
use linktally_engine::words::Problem;

/// The values of the flags as they were typed. They are parsed later, so that a bad one is refused in the format that
/// was asked for.
pub struct OptionFlags(Vec<(&'static OptionRow, String)>);

fn with_flags() -> impl Iterator<Item = &'static OptionRow> {
    OPTIONS.iter().filter(|option| option.is_flag)
}

impl OptionFlags {
    /// Returns the options that are valid, and the first problem among the others.
    pub fn options(&self) -> (Options, Option<Problem>) {
        let (mut options, mut problem) = (Options::default(), None);
        for (option, value) in &self.0 {
            problem = problem.or((option.set)(&mut options, value).err());
        }
        (options, problem)
    }
}

impl Args for OptionFlags {
    fn augment_args(command: Command) -> Command {
        command.args(with_flags().map(|option| {
            let flag = Arg::new(option.name).long(option.flag()).help(option.about);
            match option.takes {
                Takes::YesOrNo => flag.num_args(0).default_missing_value("yes").action(ArgAction::Set),
                Takes::One(value) => flag.value_name(value),
                Takes::Many(value) => flag.value_name(value).action(ArgAction::Append),
            }
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for OptionFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut given = Vec::new();
        for option in with_flags() {
            let values = matches.get_many::<String>(option.name).into_iter().flatten();
            given.extend(values.map(|value| (option, value.clone())));
        }
        Ok(Self(given))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
