//! The macros that declare options.

/// Declares a struct of options, with a builder method for each.
///
/// ```text
/// /// The range of both axes
/// range: Option<Range> = "0 to 15" [with_usage("such as 0:15")],
/// ```
///
/// A field is a `bool`, an `Option` or a `Vec`. Its doc comment is both the builder method's
/// documentation and the start of its help line, so it must not show any one interface's syntax.
/// Backticks enclose a reference to another option. The text after `=` describes the default, and
/// the calls in square brackets are applied to the field's `OptionSpec`.
///
/// The first form declares a group that several structs share. Its builder methods are in a trait,
/// which every struct that contains the group implements. The second form declares a request, with
/// inherent builder methods and the groups listed after `with`.
macro_rules! options {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident under $heading:literal { $($fields:tt)* }
        pub trait $builder:ident;
        $(checked by $validate:path;)?
    ) => {
        options!(@struct $(#[$attribute])* $name $heading { $($fields)* } {} $($validate)?);

        #[doc = concat!("Sets the [`", stringify!($name), "`] of any type that contains them.")]
        pub trait $builder: $crate::option::HasOptionGroup<$name> + Sized {
            options!(@builders [] $name { $($fields)* });
        }

        impl<T: $crate::option::HasOptionGroup<$name>> $builder for T {}
    };
    (
        $(#[$attribute:meta])*
        pub struct $name:ident { $($fields:tt)* }
        with $($group_field:ident: $group:ty),+;
    ) => {
        options!(
            @struct $(#[$attribute])* $name "Content" { $($fields)* } { $($group_field: $group),+ }
        );

        impl $name {
            options!(@builders [pub] $name { $($fields)* });
        }

        $(options!(@has $name, $group, $group_field);)+
    };
    (
        @struct $(#[$attribute:meta])* $name:ident $heading:literal {
            $(
                $(#[doc = $doc:literal])+
                $field:ident: $storage:ident $(<$value:ty>)?
                $(= $default:literal)? $([$($spec_calls:tt)*])?,
            )*
        }
        { $($group_field:ident: $group:ty),* } $($validate:path)?
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, Default)]
        pub struct $name {
            $(pub(crate) $field: $storage $(<$value>)?,)*
            $(pub(crate) $group_field: $group,)*
        }

        options!(@has $name, $name);

        impl $name {
            const SPECS: &[$crate::option::OptionSpec] = &[$(
                $crate::option::OptionSpec::new(stringify!($field), concat!($($doc),+), $heading)
                    $(.with_default($default))?
                    $(.$($spec_calls)*)?
            ),*];
        }

        impl $crate::option::OptionGroup for $name {
            fn fields(&self) -> Vec<$crate::option::OptionField<'_>> {
                let storages = [$(&self.$field as &dyn $crate::option::OptionStorage),*];
                std::iter::zip(Self::SPECS, storages)
                    .map(|(&spec, storage)| $crate::option::OptionField { spec, storage })
                    $(.chain(self.$group_field.fields()))*
                    .collect()
            }

            fn fields_mut(&mut self) -> $crate::option::OptionFieldsMut<'_> {
                let storages = [$(&mut self.$field as &mut dyn $crate::option::OptionStorage),*];
                std::iter::zip(Self::SPECS.iter().copied(), storages)
                    $(.chain(self.$group_field.fields_mut()))*
                    .collect()
            }

            fn validate_groups(&self) -> $crate::failure::Result<()> {
                $($validate(self)?;)?
                $(self.$group_field.validate_groups()?;)*
                Ok(())
            }
        }
    };
    (@has $name:ident, $group:ty $(, $group_field:ident)?) => {
        impl $crate::option::HasOptionGroup<$group> for $name {
            fn group(&self) -> &$group {
                &(*self)$(.$group_field)?
            }

            fn group_mut(&mut self) -> &mut $group {
                &mut (*self)$(.$group_field)?
            }
        }
    };
    (
        @builders $visibility:tt $owner:ident {
            $(
                $(#[doc = $doc:literal])+
                $field:ident: $storage:ident $(<$value:ty>)?
                $(= $default:literal)? $([$($spec_calls:tt)*])?,
            )*
        }
    ) => {$(
        options!(
            @builder $visibility $owner $field $storage [$($value)?]
            #[doc = concat!(
                $($doc,)+ ".",
                $("\n\n Takes any value that converts into [`", stringify!($value), "`].",)?
                $(" Default: ", $default, ".",)?
            )]
        );
    )*};
    (@builder [$($visibility:tt)?] $owner:ident $field:ident bool [] #[$doc:meta]) => {
        #[$doc]
        #[must_use]
        $($visibility)? fn $field(mut self) -> Self {
            let group = $crate::option::HasOptionGroup::<$owner>::group_mut(&mut self);
            group.$field = true;
            self
        }
    };
    (@builder [$($visibility:tt)?] $owner:ident $field:ident Option [$value:ty] #[$doc:meta]) => {
        #[$doc]
        #[must_use]
        $($visibility)? fn $field(mut self, value: impl Into<$value>) -> Self {
            let group = $crate::option::HasOptionGroup::<$owner>::group_mut(&mut self);
            group.$field = Some(value.into());
            self
        }
    };
    (@builder [$($visibility:tt)?] $owner:ident $field:ident Vec [$value:ty] #[$doc:meta]) => {
        #[$doc]
        #[doc = " Each call appends one value."]
        #[must_use]
        $($visibility)? fn $field(mut self, value: impl Into<$value>) -> Self {
            let group = $crate::option::HasOptionGroup::<$owner>::group_mut(&mut self);
            group.$field.push(value.into());
            self
        }
    };
}
pub(crate) use options;

/// Declares an enum that an option chooses from, with each variant's name and aliases.
macro_rules! choice {
    (
        $(#[$attribute:meta])*
        pub enum $name:ident as $placeholder:literal {
            $(
                $(#[$variant_attribute:meta])*
                $variant:ident = $spelling:literal $(or $alias:literal)*,
            )+
        }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
        $(#[$attribute])*
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_attribute])* #[serde(rename = $spelling)] $variant,)+
        }

        impl $name {
            /// The variant's name in the text interfaces and in JSON.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $spelling,)+
                }
            }
        }

        impl $crate::option::OptionValue for $name {
            const SYNTAX: $crate::option::ValueSyntax = $crate::option::ValueSyntax {
                choices: &[$($spelling),+],
                ..$crate::option::ValueSyntax::new($placeholder)
            };

            fn parse_setting(setting: &$crate::option::Setting) -> $crate::failure::Result<Self> {
                let spellings = [$(($spelling, Self::$variant), $(($alias, Self::$variant),)*)+];
                $crate::option::parse_choice(setting, &spellings)
            }

            fn parse_setting_list(
                setting: &$crate::option::Setting,
            ) -> $crate::failure::Result<Vec<Self>> {
                setting.split_parts(&[',']).iter().map(Self::parse_setting).collect()
            }
        }

        impl From<$name> for $crate::option::Setting {
            fn from(choice: $name) -> Self {
                choice.name().into()
            }
        }
    };
}
pub(crate) use choice;
