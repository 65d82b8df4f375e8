(** Finite sums of reals, and a few facts about finite lists of reals.

    Two tactics do the routine work in all the files. [lra] proves linear
    inequalities between reals, and [lia] between whole numbers. [nra] and
    [nia] also try multiplying two hypotheses together. *)
From Coq Require Export Lra Lia Permutation Psatz.
From Lemmaformer Require Export Definitions.

(** Try both signs for each absolute value. *)
Ltac abs := unfold Rabs in *; repeat destruct Rcase_abs; try lra.

(** * Sums over a list *)

Section Lists.
Context {A : Type}.
Implicit Types (f g : A -> R) (l : list A).

Lemma sum_le f g l : (forall x, In x l -> f x <= g x) -> sum f l <= sum g l.
Proof.
  induction l as [|a l IH]; simpl; intros termwise.
  - lra.
  - apply Rplus_le_compat; auto.
Qed.

Lemma sum_ext f g l : (forall x, In x l -> f x = g x) -> sum f l = sum g l.
Proof.
  induction l as [|a l IH]; simpl; intros termwise.
  - reflexivity.
  - f_equal; auto.
Qed.

Lemma sum_plus f g l : sum (fun x => f x + g x) l = sum f l + sum g l.
Proof. induction l; simpl; lra. Qed.

Lemma sum_scal c f l : sum (fun x => c * f x) l = c * sum f l.
Proof. induction l; simpl; nra. Qed.

Lemma sum_const c l : sum (fun _ => c) l = INR (length l) * c.
Proof.
  induction l as [|a l IH]; cbn [sum length].
  - simpl.
    ring.
  - rewrite S_INR, IH.
    ring.
Qed.

Lemma sum_zero f l : (forall x, In x l -> f x = 0) -> sum f l = 0.
Proof.
  intros zero.
  rewrite (sum_ext _ _ _ zero), sum_const.
  ring.
Qed.

Lemma sum_nonneg f l : (forall x, In x l -> 0 <= f x) -> 0 <= sum f l.
Proof.
  intros nonneg.
  rewrite <- (sum_zero (fun _ => 0) l) by reflexivity.
  now apply sum_le.
Qed.

Lemma sum_app f l l' : sum f (l ++ l') = sum f l + sum f l'.
Proof. induction l; simpl; lra. Qed.

(** A sum does not depend on the order of its terms. *)
Lemma sum_perm f l l' : Permutation l l' -> sum f l = sum f l'.
Proof. induction 1; simpl; lra. Qed.

(** If no term is negative, then the sum is at least each of its terms. *)
Lemma sum_term f l x :
  (forall y, In y l -> 0 <= f y) -> In x l -> f x <= sum f l.
Proof.
  intros nonneg member.
  destruct (in_split _ _ member) as (before & after & ->).
  assert (0 <= sum f before) by auto using sum_nonneg with datatypes.
  assert (0 <= sum f after) by (apply sum_nonneg; auto with datatypes).
  rewrite sum_app.
  simpl.
  lra.
Qed.

(** Split the terms into those that pass the test [t] and those that fail. *)
Lemma sum_filter f t l :
  sum f l = sum f (filter t l) + sum f (filter (fun x => negb (t x)) l).
Proof.
  induction l as [|a l IH]; simpl.
  - lra.
  - destruct (t a); simpl; lra.
Qed.
End Lists.

Lemma sum_map {A B} (f : B -> R) (g : A -> B) l :
  sum f (map g l) = sum (fun x => f (g x)) l.
Proof. induction l; simpl; lra. Qed.

Lemma sum_flat_map {A B} (f : B -> R) (g : A -> list B) l :
  sum f (flat_map g l) = sum (fun x => sum f (g x)) l.
Proof. induction l; simpl; rewrite ?sum_app; lra. Qed.

Lemma flat_map_size {A B} (g : A -> list B) n l :
  (forall x, length (g x) = n) -> length (flat_map g l) = (length l * n)%nat.
Proof.
  intros each.
  induction l as [|a l IH]; simpl.
  - reflexivity.
  - now rewrite app_length, each, IH.
Qed.

(** * Sums over 0, 1, ..., n - 1 *)

Lemma in_range n i : In i (seq 0 n) <-> (i < n)%nat.
Proof.
  rewrite in_seq.
  lia.
Qed.

Lemma Sum_S n f : Sum (S n) f = Sum n f + f n.
Proof.
  unfold Sum.
  rewrite seq_S, sum_app.
  simpl.
  ring.
Qed.

Lemma Sum_ext n f g :
  (forall i, (i < n)%nat -> f i = g i) -> Sum n f = Sum n g.
Proof.
  intros termwise.
  apply sum_ext.
  intros i Hi%in_range.
  auto.
Qed.

Lemma Sum_le n f g :
  (forall i, (i < n)%nat -> f i <= g i) -> Sum n f <= Sum n g.
Proof.
  intros termwise.
  apply sum_le.
  intros i Hi%in_range.
  auto.
Qed.

Lemma Sum_const n c : Sum n (fun _ => c) = INR n * c.
Proof.
  unfold Sum.
  now rewrite sum_const, seq_length.
Qed.

Lemma Sum_plus n f g : Sum n (fun i => f i + g i) = Sum n f + Sum n g.
Proof. apply sum_plus. Qed.

Lemma Sum_scal n c f : Sum n (fun i => c * f i) = c * Sum n f.
Proof. apply sum_scal. Qed.

Lemma Sum_minus n f g : Sum n (fun i => f i - g i) = Sum n f - Sum n g.
Proof. induction n; [cbn | rewrite !Sum_S]; lra. Qed.

Lemma Sum_swap n m (f : nat -> nat -> R) :
  Sum n (fun i => Sum m (f i)) = Sum m (fun k => Sum n (fun i => f i k)).
Proof.
  induction n as [|n IH].
  - symmetry.
    now apply sum_zero.
  - rewrite Sum_S, IH, <- Sum_plus.
    apply Sum_ext.
    intros k _.
    now rewrite Sum_S.
Qed.

Lemma Sum_add n m f : Sum (n + m) f = Sum n f + Sum m (fun r => f (n + r)%nat).
Proof.
  induction m as [|m IH].
  - rewrite Nat.add_0_r.
    unfold Sum.
    simpl.
    ring.
  - rewrite Nat.add_succ_r, !Sum_S, IH.
    ring.
Qed.

(** A table can be summed row by row. *)
Lemma Sum_rows n m f :
  Sum (n * m) f = Sum n (fun i => Sum m (fun j => f (i * m + j)%nat)).
Proof.
  induction n as [|n IH]; [reflexivity|].
  now rewrite Nat.mul_succ_l, Sum_add, Sum_S, IH.
Qed.

(** The row and the column of an entry, in a table with rows of length m. *)
Lemma quotient_and_rest q m r : (r < m)%nat ->
  ((q * m + r) / m = q /\ (q * m + r) mod m = r)%nat.
Proof.
  intros Hr.
  split; symmetry.
  - apply (Nat.div_unique _ _ _ r); lia.
  - apply (Nat.mod_unique _ _ q); lia.
Qed.

(** A sum in which every term but one is zero. *)
Lemma Sum_single n f i :
  (i < n)%nat -> (forall k, (k < n)%nat -> k <> i -> f k = 0) -> Sum n f = f i.
Proof.
  induction n as [|n IH]; intros Hi others; [lia|].
  rewrite Sum_S.
  destruct (Nat.eq_dec i n) as [->|earlier].
  - rewrite (Sum_ext _ _ (fun _ => 0)) by (intros; apply others; lia).
    rewrite Sum_const.
    ring.
  - rewrite (others n) by lia.
    rewrite IH; [ring|lia|].
    intros.
    apply others; lia.
Qed.

(** * Words *)

(** All the words of n letters. *)
Fixpoint all_words {A} (letters : list A) (n : nat) : list (list A) :=
  match n with
  | O => [[]]
  | S n => flat_map (fun a => map (cons a) (all_words letters n)) letters
  end.

Lemma all_words_length {A} (letters : list A) n :
  length (all_words letters n) = (length letters ^ n)%nat.
Proof.
  induction n as [|n IH]; [reflexivity|].
  apply flat_map_size.
  intros a.
  now rewrite map_length.
Qed.

Lemma in_all_words {A} (letters w : list A) n :
  length w = n -> incl w letters -> In w (all_words letters n).
Proof.
  intros <-.
  induction w as [|a w IH]; [now left|].
  intros [first rest]%incl_cons_inv.
  apply in_flat_map.
  exists a.
  auto using in_map.
Qed.

(** * The largest member of a list *)

(** If some member of a list has the property P, there is a largest such. *)
Lemma largest (P : R -> Prop) l :
  (forall x, P x \/ ~ P x) -> (exists x, In x l /\ P x) ->
  exists c, In c l /\ P c /\ forall x, In x l -> P x -> x <= c.
Proof.
  intros decide (x0 & member & Px0).
  (* Go through the list, and keep the best so far. *)
  assert (best : exists c, (c = x0 \/ In c l) /\ P c /\
                           forall x, In x l -> P x -> x <= c).
  { clear member.
    induction l as [|a l (c & source & Pc & top)].
    - exists x0.
      simpl.
      tauto.
    - assert (P a /\ c < a \/ (P a -> a <= c)) as [[Pa better]|no_better].
      { destruct (decide a), (Rlt_le_dec c a); tauto. }
      + exists a.
        repeat split; simpl; auto.
        intros x [<-|Hx] Px; [|specialize (top x Hx Px)]; lra.
      + exists c.
        repeat split; simpl; try tauto.
        intros x [<-|Hx] Px; auto. }
  destruct best as (c & [->|Hc] & top); eauto.
Qed.

Lemma maximum l : l <> [] -> exists t, In t l /\ forall x, In x l -> x <= t.
Proof.
  intros nonempty.
  destruct (largest (fun _ => True) l) as (t & member & _ & top); eauto.
  destruct l as [|a l]; [easy|].
  exists a.
  simpl.
  auto.
Qed.

(** Some positive number is above every member. *)
Lemma above_all (l : list R) : exists t, 0 < t /\ forall x, In x l -> x < t.
Proof.
  destruct (maximum (0 :: l)) as (t & _ & top); [easy|].
  exists (t + 1).
  split.
  - specialize (top 0 (in_eq _ _)).
    lra.
  - intros x member.
    specialize (top x (in_cons _ _ _ member)).
    lra.
Qed.

(** * Spacing *)

(** Any two different numbers of [l] are at least [D] apart. *)
Definition spaced (D : R) (l : list R) : Prop :=
  forall x y, In x l -> In y l -> x <> y -> D <= Rabs (x - y).

Lemma spaced_incl D l l' : incl l' l -> spaced D l -> spaced D l'.
Proof.
  unfold spaced.
  auto.
Qed.

(** * The exponential *)

Lemma exp_le x y : x <= y -> exp x <= exp y.
Proof.
  intros [less| ->].
  - left.
    now apply exp_increasing.
  - lra.
Qed.
